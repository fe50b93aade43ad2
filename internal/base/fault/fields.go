package fault

import (
	"cmp"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Messages are written once, with the command's flags. The library rewords them as they leave it.

// flagOrQuoted matches a flag that stands as a word, or else text in quotes, in which flags are not ours to change.
var flagOrQuoted = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|` + "`[^`\n]*`" + `|(?:^|[\s(])(--[a-z]+(?:-[a-z]+)*)\b`)

// irregular has the flags whose fields or parameters are not the same words.
var irregular = map[string]string{"--val-size": "ValidationSize", "--keep-label": "KeepLabels", "--runs": "runs", "--folds": "folds"}

// reworded is an error that names fields.
type reworded struct {
	text  string
	cause error
}

func (e *reworded) Error() string { return e.text }
func (e *reworded) Unwrap() error { return e.cause }

// InFields is err with fields in place of the flags that it names. given are the arguments of the call
// that failed: its structs have the fields, and its strings are the user's own, which stay as they are.
func InFields(err error, given ...any) error {
	v := vocabulary{fields: map[string]string{}}
	for _, value := range given {
		v.learn(reflect.ValueOf(value), "")
	}
	text, done := err.Error(), 0
	var result strings.Builder
	for _, match := range flagOrQuoted.FindAllStringSubmatchIndex(text, -1) {
		from, to := match[2], match[3]
		if from < 0 || v.isUsers(text, from, to) {
			continue
		}
		if field := cmp.Or(irregular[text[from:to]], v.fields[strings.ReplaceAll(text[from:to], "-", "")]); field != "" {
			result.WriteString(text[done:from] + field)
			done = to
		}
	}
	if done == 0 {
		return err
	}
	return &reworded{result.String() + text[done:], err}
}

// InFlags is the message that err would have without InFields.
func InFlags(err error) string {
	if r, ok := errors.AsType[*reworded](err); ok {
		return strings.Replace(err.Error(), r.text, r.cause.Error(), 1)
	}
	return err.Error()
}

type vocabulary struct {
	fields map[string]string // by the name in lower case; the first of a name stands
	texts  []string
}

func (v *vocabulary) learn(value reflect.Value, prefix string) {
	switch {
	case value.Kind() == reflect.String:
		v.texts = append(v.texts, value.String())
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.String:
		for _, text := range value.Seq2() {
			v.learn(text, prefix)
		}
	case value.Kind() == reflect.Struct:
		for field, inner := range value.Fields() {
			key := strings.ToLower(field.Name)
			v.fields[key] = cmp.Or(v.fields[key], prefix+field.Name)
			if field.Anonymous {
				v.learn(inner, prefix)
			} else {
				v.learn(inner, prefix+field.Name+".")
			}
		}
	}
}

// isUsers reports whether text[from:to] lies within one of the user's strings.
func (v *vocabulary) isUsers(text string, from, to int) bool {
	return slices.ContainsFunc(v.texts, func(own string) bool {
		return len(own) >= to-from && strings.Contains(text[max(to-len(own), 0):min(from+len(own), len(text))], own)
	})
}
