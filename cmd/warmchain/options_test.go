package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/fault"
)

// eachCall visits the calls in the product's source, each with its function as written.
func eachCall(t *testing.T, visit func(place, function string, call *ast.CallExpr)) {
	files := token.NewFileSet()
	check(t, filepath.WalkDir(filepath.Join("..", ".."), func(path string, entry fs.DirEntry, err error) error {
		if name := entry.Name(); entry.IsDir() && (name == "bench" || name == "scripts" || name[0] == '.' && name != "..") {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				visit(files.Position(call.Pos()).String(), types.ExprString(call.Fun), call)
			}
		}
		return err
	}))
}

func stringsIn(node ast.Node) (texts []string) {
	for node := range ast.Preorder(node) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			texts = append(texts, text)
		}
	}
	return texts
}

func flagsOf(commands ...*cobra.Command) (names []string) {
	for _, command := range commands {
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	}
	return names
}

var (
	makesError = regexp.MustCompile(`^fault\.|(?i)error|errors\.New|^refuse`)
	flagInText = regexp.MustCompile(`(^|[^\w-])--[a-z]`)
	optionIn   = regexp.MustCompile(`\{([a-z][a-z-]*)( [a-z -]+)?\}`)
)

func TestErrorsNameRealOptionsAndSpellNoFlag(t *testing.T) {
	flags, found := flagsOf(commands()...), 0
	eachCall(t, func(place, function string, call *ast.CallExpr) {
		if !makesError.MatchString(function) || len(call.Args) == 0 {
			return
		}
		for i, text := range stringsIn(call) {
			if flagInText.MatchString(text) {
				t.Errorf("%s: write {name} for the flag in %q", place, text)
			}
			if _, literal := call.Args[0].(*ast.BasicLit); i == 0 && literal && slices.Contains([]string{"fault.Option", "fault.OneOf", "fault.InRange"}, function) {
				text = "{" + text + "}"
			}
			for _, option := range optionIn.FindAllStringSubmatch(text, -1) {
				if found++; !slices.Contains(flags, option[1]) {
					t.Errorf("%s: no command has the flag of %s", place, option[0])
				}
				if function == "fmt.Errorf" || function == "errors.New" {
					t.Errorf("%s: %s leaves %s as it is", place, function, option[0])
				}
			}
		}
	})
	if found < 100 {
		t.Errorf("only %d options were found, so the search is broken", found)
	}
}

func hasField(in reflect.Type, path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		field, ok := in.FieldByName(name)
		if !ok {
			return false
		}
		if in = field.Type; in.Kind() == reflect.Pointer {
			in = in.Elem()
		}
	}
	return true
}

func TestTheLibrarySpellsEveryFlagAsAField(t *testing.T) {
	// These belong to the command alone, or are parameters.
	others := []string{"config", "json", "strict", "runs", "folds", "total"}
	options := []any{warmchain.Options{}, warmchain.PredictOptions{}, warmchain.AssessOptions{}, warmchain.ExplainOptions{}, warmchain.SuggestOptions{}, warmchain.EffectOptions{}}
	for _, flag := range flagsOf(newFitCommand(), newCVCommand(), newStudyCommand(), newResumeCommand(),
		newPredictCommand(), newEvaluateCommand(), newExplainCommand(), newSuggestCommand(), newEffectCommand()) {
		failing := iotest.ErrReader(fault.Input("<%s>", fault.Option(flag)))
		_, _, err := warmchain.FitModel(t.Context(), warmchain.Options{DataReader: failing, Target: "y"})
		_, spelled, _ := strings.Cut(strings.TrimSuffix(err.Error(), ">"), "<")
		if !slices.Contains(others, flag) && !slices.ContainsFunc(options, func(o any) bool { return hasField(reflect.TypeOf(o), spelled) }) {
			t.Errorf("--%s is no field: %v", flag, err)
		}
	}
}
