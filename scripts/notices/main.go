// Command notices prints the licences of all that is linked into warmchain, on any platform that it is released for.
//
//	go run ./scripts/notices >THIRD-PARTY-NOTICES.txt
package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const command = "github.com/warmchain/warmchain/cmd/warmchain"

// component is a module, or the standard library, and the folders of its linked packages.
type component struct {
	root    string
	folders []string
}

func main() {
	components, err := linked([]string{"linux", "darwin", "windows"}, []string{"amd64", "arm64"})
	if err == nil {
		err = write(os.Stdout, components)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// linked finds the components by their names and versions.
func linked(systems, architectures []string) (map[string]component, error) {
	const format = "{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	components := map[string]component{"The Go standard library": {root: strings.TrimSpace(string(root))}}
	for _, system := range systems {
		for _, architecture := range architectures {
			list := exec.Command("go", "list", "-deps", "-f", format, command)
			list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture), os.Stderr
			listed, err := list.Output()
			if err != nil {
				return nil, fmt.Errorf("go list: %w", err)
			}
			for line := range strings.Lines(string(listed)) {
				if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) == 3 {
					components[fields[0]] = component{fields[1], append(components[fields[0]].folders, fields[2])}
				}
			}
		}
	}
	return components, nil
}

var noticeName = regexp.MustCompile(`(?i)^((un|third.party.)?licen[cs]es?|copying|copyright|notice|patents)([-_.].*)?$`)

// notices lists the files of that kind beside each linked package and above it, since a package may have terms of its own.
func (c component) notices() ([]string, error) {
	folders := map[string]bool{c.root: true}
	for _, folder := range c.folders {
		for ; len(folder) > len(c.root); folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	var files []string
	collect := func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) != ".go" {
			files = append(files, path)
		}
		return err
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		entries, err := os.ReadDir(folder)
		for _, entry := range entries {
			if err == nil && noticeName.MatchString(entry.Name()) {
				err = filepath.WalkDir(filepath.Join(folder, entry.Name()), collect)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func write(out io.Writer, components map[string]component) error {
	var text bytes.Buffer
	text.WriteString("The warmchain program contains the software below, under the terms that follow each name.\n" +
		"It is based in part on the work of the FreeType Team, which it uses under the FreeType License.\n")
	for _, name := range slices.Sorted(maps.Keys(components)) {
		c := components[name]
		files, err := c.notices()
		if err != nil {
			return err
		}
		if len(files) == 0 {
			return fmt.Errorf("%s has no licence in %s, so it may not be shipped", name, c.root)
		}
		fmt.Fprintf(&text, "\n%s\n%s\n", strings.Repeat("=", 80), name)
		for _, file := range files {
			terms, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			if !utf8.Valid(terms) {
				terms, _ = charmap.ISO8859_1.NewDecoder().Bytes(terms) // every byte is a character
			}
			fmt.Fprintf(&text, "\n--- %s\n\n%s\n", filepath.ToSlash(file[len(c.root)+1:]), bytes.TrimRight(terms, "\r\n"))
		}
	}
	_, err := text.WriteTo(out)
	return err
}
