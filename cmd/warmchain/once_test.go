package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// lastOfEach lets a test override its usual flags, by dropping all but the last of each.
func lastOfEach(args []string) (kept []string) {
	root, _ := newRootCommand(nil)
	command, _, _ := root.Find(args[:1])
	flags := command.Flags()
	nameOf := func(word string) string { name, _, _ := strings.Cut(word, "="); return name }
	for i := 0; i < len(args); i++ {
		name, isFlag := strings.CutPrefix(nameOf(args[i]), "--")
		flag := flags.Lookup(name)
		switch again := slices.ContainsFunc(args[i+1:], func(word string) bool { return nameOf(word) == "--"+name }); {
		case !isFlag || flag == nil || !again || isList(flag):
			kept = append(kept, args[i])
		case flag.NoOptDefVal == "" && !strings.Contains(args[i], "="):
			i++
		}
	}
	return kept
}

func TestEverySingleValuedFlagIsRefusedTwice(t *testing.T) {
	root, _ := newRootCommand(nil)
	for _, command := range root.Commands() {
		args := []string{command.Name()}
		for command.ValidateArgs(args[1:]) != nil {
			args = append(args, "absent")
		}
		command.InheritedFlags() // which merges them in
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			values := []string{"1", "1s", "1:1:1"}
			word := "--" + flag.Name + "=" + values[slices.IndexFunc(values, func(value string) bool { return flag.Value.Set(value) == nil })]
			if !isList(flag) {
				refuse(t, append(args, word, word), "--"+flag.Name+" is given twice")
			} else if err := checkEachOnce(command.Flags(), []string{word, word}); err != nil {
				t.Errorf("%s: a list may be given in parts: %v", command.Name(), err)
			}
		})
	}
	refuse(t, strings.Fields("fit a.csv --target a --memory 1G --slurm-mem 2G"), `--memory is given twice, as "1G" and as "2G"`)
	refuse(t, strings.Fields("-q status a --quiet"), "--quiet is given twice")
	refuse(t, strings.Fields("fit absent.csv --out --target --target y"), "absent.csv")
}

func TestAKeyTwiceInAConfigFileIsRefused(t *testing.T) {
	for text, phrase := range map[string]string{
		"seed = 1\nseed = 2": "already", `{"seed": 1, "hidden": [1], "seed": 2}`: `"seed" twice`,
		"val_size = 1\nval-size = 2": "--val-size twice", `{"memory": "1G", "slurm-mem": "2G"}`: "--memory twice",
	} {
		refuse(t, []string{"fit", "table.csv", "--val-size", "3", "--config", textFile(t, "twice", text)}, phrase)
	}
}
