package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/warmchain/warmchain"
)

// setter is a flag whose default is chosen later, and so is not shown.
type setter func(string) error

func (s setter) Set(text string) error {
	err := s(text)
	if errors.Is(err, strconv.ErrSyntax) || errors.Is(err, strconv.ErrRange) {
		return errors.New("it is not a value of the right kind")
	}
	return err
}
func (setter) String() string { return "" }
func (setter) Type() string   { return "" }

func parsed[T any](value *T, parse func(string) (T, error)) pflag.Value {
	return setter(func(text string) (err error) {
		*value, err = parse(text)
		return err
	})
}

// optional is a flag for which zero is a choice.
func optional[T any](value **T, parse func(string) (T, error)) pflag.Value {
	return parsed(value, func(text string) (*T, error) {
		given, err := parse(text)
		return &given, err
	})
}

func positive[T int | float64](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		if err == nil && value <= 0 {
			err = errors.New("it must be above zero")
		}
		return value, err
	}
}

func parseFloat(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

func parseInts(text, separator string) ([]int, error) {
	var values []int
	for field := range strings.SplitSeq(text, separator) {
		value, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || value < 0 {
			return nil, strconv.ErrSyntax
		}
		values = append(values, value)
	}
	return values, nil
}

func parseHidden(text string) ([]int, error) {
	if text == "none" {
		return []int{}, nil
	}
	widths, err := parseInts(text, ",")
	if err != nil {
		return nil, errors.New("give widths such as 16,16, or none")
	}
	return widths, nil
}

func parseKeepDraws(text string) (int, error) {
	if text == "all" {
		return warmchain.KeepAllDraws, nil
	}
	return positive(strconv.Atoi)(text)
}

func parseCuts(text string) ([]warmchain.Cut, error) {
	var cuts []warmchain.Cut
	for field := range strings.SplitSeq(text, ",") {
		parts, err := parseInts(field, ":")
		if err != nil || len(parts) != 3 {
			return nil, errors.New("each cut is three numbers, chain:warmup:steps")
		}
		cuts = append(cuts, warmchain.Cut{Chain: parts[0], Warmup: parts[1], Steps: parts[2]})
	}
	return cuts, nil
}
