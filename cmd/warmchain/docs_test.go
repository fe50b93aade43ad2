package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	codeSpan     = regexp.MustCompile("`([^`]+)`")
	markdownLink = regexp.MustCompile(`\]\(([^):]+)\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
	longFlag     = regexp.MustCompile(`\s--([a-z][\w-]*)`)
)

// A docPage is a Markdown file: its blocks of shell code, and the text outside all blocks.
type docPage struct {
	path, prose string
	scripts     []string
}

func readDocPage(t *testing.T, path string) docPage {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := docPage{path: path, prose: fencedBlock.ReplaceAllString(string(text), "")}
	for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
		if block[1] == "sh" {
			page.scripts = append(page.scripts, block[2])
		}
	}
	return page
}

func docPages(t *testing.T) (pages []docPage) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "bench/*.md"} {
		paths, err := filepath.Glob("../../" + pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			pages = append(pages, readDocPage(t, path))
		}
	}
	return pages
}

func parseShell(t *testing.T, name, script string) *syntax.File {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), name)
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, script)
	}
	return file
}

// warmchainCalls returns the arguments of each call of the program, also in a pipe or a substitution.
func warmchainCalls(script *syntax.File) (calls [][]string) {
	syntax.Walk(script, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && filepath.Base(call.Args[0].Lit()) == "warmchain" {
			var args []string
			for _, word := range call.Args[1:] {
				text, _ := expand.Literal(nil, word)
				args = append(args, cmp.Or(text, "SUBSTITUTED"))
			}
			calls = append(calls, args)
		}
		return true
	})
	return calls
}

// wholeCommandTree includes what cobra adds only when it runs.
func wholeCommandTree() *cobra.Command {
	root, _ := newRootCommand(nil)
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	return root
}

// checkCommandLine parses as the program does, and runs nothing.
func checkCommandLine(args []string) error {
	command, rest, err := wholeCommandTree().Find(args)
	if err != nil {
		return err
	}
	command.InitDefaultHelpFlag()
	if err := command.ParseFlags(rest); err != nil {
		return err
	}
	return cmp.Or(command.ValidateArgs(command.Flags().Args()), checkEachOnce(command.Flags(), rest))
}

// checkMention checks the names in a phrase such as `fit --from`, which may lack arguments and values.
func checkMention(root *cobra.Command, phrase string) error {
	phrase, named := strings.CutPrefix(phrase, "warmchain ")
	name, _, _ := strings.Cut(phrase, " ")
	command, _, err := root.Find([]string{name})
	switch isCommand := err == nil && command != root; {
	case !named && !isCommand:
		return nil
	case err != nil && name != "COMMAND":
		return err
	}
	command.InitDefaultHelpFlag()
	var unknown []error
	for _, flag := range longFlag.FindAllStringSubmatch(" "+phrase, -1) {
		if command.Flag(flag[1]) == nil {
			unknown = append(unknown, fmt.Errorf("unknown flag: --%s", flag[1]))
		}
	}
	return errors.Join(unknown...)
}

func TestDocsShowOnlyRealCommandsAndFlags(t *testing.T) {
	root, lines := wholeCommandTree(), 0
	for _, page := range docPages(t) {
		if filepath.Base(page.path) == "CHANGELOG.md" { // it names what is gone
			continue
		}
		for _, script := range page.scripts {
			for _, args := range warmchainCalls(parseShell(t, page.path, script)) {
				lines++
				if err := checkCommandLine(args); err != nil {
					t.Errorf("%s: warmchain %s: %v", page.path, strings.Join(args, " "), err)
				}
			}
		}
		for _, span := range codeSpan.FindAllStringSubmatch(page.prose, -1) {
			if err := checkMention(root, span[1]); err != nil {
				t.Errorf("%s: %s: %v", page.path, span[0], err)
			}
		}
	}
	if lines == 0 {
		t.Error("found no command line to check")
	}
}

// anchors are the headings' names in a link, as GitHub makes them.
func (p docPage) anchors() (anchors []string) {
	for _, heading := range headingLine.FindAllStringSubmatch(p.prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	for _, page := range docPages(t) {
		for _, link := range markdownLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(page.prose, ""), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			path := filepath.Join(filepath.Dir(page.path), cmp.Or(file, filepath.Base(page.path)))
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %v", page.path, err)
			} else if anchor != "" && !slices.Contains(readDocPage(t, path).anchors(), anchor) {
				t.Errorf("%s: %s has no such heading", page.path, link[1])
			}
		}
	}
}

// inThisProcess lets a shell call the program without a binary.
func inThisProcess(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		if args[0] != "warmchain" {
			return next(ctx, args)
		}
		shell := interp.HandlerCtx(ctx)
		if status := run(ctx, args[1:], shell.Stdin, shell.Stdout, shell.Stderr); status != exitDone {
			return fmt.Errorf("%s exited %d", strings.Join(args, " "), status)
		}
		return nil
	}
}

func TestDocsTutorialRunsToItsDecision(t *testing.T) {
	if _, err := exec.LookPath("awk"); err != nil {
		t.Skip("the tutorial needs awk")
	}
	page := readDocPage(t, "../../docs/tutorial.md")
	t.Chdir(t.TempDir())
	var output strings.Builder
	shell, err := interp.New(interp.Params("-e"), interp.StdIO(nil, &output, &output), interp.ExecHandlers(inThisProcess))
	if err != nil {
		t.Fatal(err)
	}
	if err := shell.Run(t.Context(), parseShell(t, page.path, strings.Join(page.scripts, ""))); err != nil {
		t.Fatalf("%v:\n%s", err, &output)
	}
	for _, promised := range []string{"Verdict: ", "out_of_range:temperature"} {
		if !strings.Contains(output.String(), promised) {
			t.Errorf("the output lacks %q:\n%s", promised, &output)
		}
	}

	text, err := os.ReadFile("order.csv")
	if err != nil {
		t.Fatal(err)
	}
	order, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%s\n%s", &output, text)
	// The noise is a sum of two uniforms, whose 75% quantile is 2 − √½. Each awk makes other rows,
	// and an order's standard error is about 3%.
	for day, usual := range []float64{68, 118, 98} {
		best := usual * (0.7 + 0.3*(2-math.Sqrt(0.5)))
		got, err := strconv.ParseFloat(order[day+1][slices.Index(order[0], "q75")], 64)
		if err != nil || math.Abs(got/best-1) > 0.1 {
			t.Errorf("day %d: the order is %g, and the best is %.0f (%v)", day+1, got, best, err)
		}
	}
}
