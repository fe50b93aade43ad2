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

// OneOf refuses an option's value unless it is empty or among the choices.
func OneOf(option Option, value string, choices ...string) error {
	return Unless(value == "" || slices.Contains(choices, value), "%s is %q, but must be one of: %s", option, value, strings.Join(choices, ", "))
}

// InRange refuses an option's value unless it is from 0 to most.
func InRange[T int | float64](option Option, value, most T) error {
	if value > most {
		return Input("%s is %v, and the limit is %v", option, value, most)
	}
	return Unless(value >= 0, "%s is %v, but must be a number that is not negative", option, value)
}
