package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/warmchain/warmchain/internal/base/fault"
)

const mostConfigBytes = 1 << 20

// exclusiveFlags are pairs that decide one thing, so either on the command line beats both in the file.
var exclusiveFlags = [][2]string{{"test", "test-size"}, {"budget", "effort"}}

// applyConfig sets each flag that the file names, unless the command line has set it.
func applyConfig(flags *pflag.FlagSet, path string) error {
	values, err := readConfig(path)
	if err != nil {
		return fault.Input("cannot read the config file %s: %w", path, err)
	}
	overruled := map[string]bool{}
	for _, pair := range exclusiveFlags {
		overruled[pair[0]], overruled[pair[1]] = flags.Changed(pair[1]), flags.Changed(pair[0])
	}
	keys := map[*pflag.Flag]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		flag := flags.Lookup(strings.ReplaceAll(key, "_", "-"))
		if flag == nil || flag.Name == "config" || flag.Name == "help" {
			return fault.Input("%s: %q is not a flag that a config file can set; its keys are the flags' names, without the dashes in front", path, key)
		}
		if first, twice := keys[flag]; twice {
			return fault.Input("%s sets %s twice, as %q and as %q: keep one", path, fault.Option(flag.Name), first, key)
		}
		if keys[flag] = key; flag.Changed || overruled[flag.Name] {
			continue
		}
		if err := setFromConfig(flags, flag, values[key]); err != nil {
			return fault.Input("%s, key %q: %w", path, key, err)
		}
	}
	return nil
}

func readConfig(path string) (values map[string]any, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// Windows editors add a byte-order mark, and some write UTF-16.
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, mostConfigBytes+1), unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return nil, err
	case len(text) > mostConfigBytes:
		return nil, errors.New("it is over 1 MiB")
	case !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		err = toml.Unmarshal(text, &values)
		return values, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err = decoder.Decode(&values); err == nil && decoder.More() {
		err = errors.New("there is more after its JSON object")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	return values, cmp.Or(err, checkKeysOnce(text))
}

// checkKeysOnce refuses a JSON object with a key twice, as TOML does. Decoding would keep the last.
func checkKeysOnce(object []byte) error {
	decoder, seen := json.NewDecoder(bytes.NewReader(object)), map[json.Token]bool{}
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		key, _ := decoder.Token() // an error comes again with the value
		if seen[key] {
			return fmt.Errorf("it has the key %q twice: keep one", key)
		}
		seen[key], err = true, decoder.Decode(new(json.RawMessage))
	}
	return err
}

func setFromConfig(flags *pflag.FlagSet, flag *pflag.Flag, value any) error {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	var texts []string
	for _, item := range items {
		switch item.(type) {
		case string, bool, int64, float64, json.Number:
			text := fmt.Sprint(item)
			if _, isText := item.(string); !isText {
				text = strings.TrimSuffix(text, ".0") // as some programs write a count
			}
			texts = append(texts, text)
		default:
			return errors.New("give text, a number, true or false, or a list of those")
		}
	}
	if list, ok := flag.Value.(pflag.SliceValue); ok && isList {
		return list.Replace(texts)
	}
	return flags.Set(flag.Name, strings.Join(texts, ","))
}
