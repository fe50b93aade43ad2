package main

import (
	"github.com/spf13/pflag"

	"github.com/warmchain/warmchain/internal/base/fault"
)

// checkEachOnce refuses a flag that takes one value and is given twice, where pflag would keep the last.
func checkEachOnce(flags *pflag.FlagSet, args []string) error {
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.SetNormalizeFunc(flags.GetNormalizeFunc())
	again.AddFlagSet(flags)
	given := map[string]string{}
	var twice error
	_ = again.ParseAll(args, func(flag *pflag.Flag, value string) error { // they have parsed once
		if first, seen := given[flag.Name]; seen && !isList(flag) {
			twice = fault.Input("%s is given twice, as %q and as %q: give it once", fault.Option(flag.Name), first, value)
		}
		given[flag.Name] = value
		return twice
	})
	return twice
}

func isList(flag *pflag.Flag) bool {
	_, is := flag.Value.(pflag.SliceValue)
	return is
}
