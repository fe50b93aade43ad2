package fault

import (
	"slices"
	"strings"
)

// Unless is nil if ok, and otherwise as Input.
func Unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return Input(format, args...)
}

// OneOf refuses a flag's value unless it is empty or among the choices.
func OneOf(flag, value string, choices ...string) error {
	return Unless(value == "" || slices.Contains(choices, value), flag+" is %q, but must be one of: %s", value, strings.Join(choices, ", "))
}

// InRange refuses a flag's value unless it is from 0 to most.
func InRange[T int | float64](flag string, value, most T) error {
	if value > most {
		return Input(flag+" is %v, and the limit is %v", value, most)
	}
	return Unless(value >= 0, flag+" is %v, but must be a number that is not negative", value)
}
