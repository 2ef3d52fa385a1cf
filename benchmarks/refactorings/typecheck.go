// For each line of input, a module's path and its files with tabs between, prints their type errors.
//
// Unlike the compiler and gotype, it goes on to the packages that import a broken one.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"strings"
)

var positions = token.NewFileSet()
var standard = importer.ForCompiler(positions, "source", nil)

// Both maps are by import path. A package includes its own tests.
type module struct {
	files   map[string][]*ast.File
	checked map[string]*types.Package
}

func (m module) Import(name string) (*types.Package, error) {
	if m.files[name] == nil {
		return standard.Import(name)
	}
	if m.checked[name] == nil {
		m.checked[name] = types.NewPackage(name, m.files[name][0].Name.Name)
		config := types.Config{Importer: m, Error: func(err error) { fmt.Println(err) }}
		types.NewChecker(&config, positions, m.checked[name], nil).Files(m.files[name])
	}
	return m.checked[name], nil
}

func main() {
	input := bufio.NewScanner(os.Stdin)
	input.Buffer(nil, 1<<24)
	for input.Scan() {
		words := strings.Split(input.Text(), "\t")
		m := module{map[string][]*ast.File{}, map[string]*types.Package{}}
		for _, file := range words[1:] {
			if isBuilt, _ := build.Default.MatchFile(path.Dir(file), path.Base(file)); !isBuilt {
				continue
			}
			tree, err := parser.ParseFile(positions, file, nil, parser.SkipObjectResolution)
			if err != nil {
				fmt.Println(err)
			}
			name := path.Join(words[0], path.Dir(file))
			if strings.HasSuffix(tree.Name.Name, "_test") {
				name += "_test"
			}
			m.files[name] = append(m.files[name], tree)
		}
		for name := range m.files {
			m.Import(name)
		}
		fmt.Println("(end)")
	}
}
