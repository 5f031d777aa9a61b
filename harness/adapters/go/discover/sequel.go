// Finds out from the source whether `go test` would time any work after a benchmark's loop.

package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
	"strings"
)

// What a function does after one of its statements.
type sequel int

const (
	works sequel = iota // it may wait for the loop's work, or flush it
	returns
	stopsTimer
)

// By file and line, for each loop over b.N and each call that passes b on.
type sequels map[string]map[int]sequel

// The stack has a FILE:LINE for the loop, and for each call that led from the benchmark to it.
func (s sequels) timesWorkAfter(tested goPackage, stack []string) bool {
	for _, frame := range stack {
		colon := strings.LastIndex(frame, ":")
		path := frame[:colon]
		line, _ := strconv.Atoi(frame[colon+1:])
		// As -trimpath gives it.
		if filepath.Dir(path) == tested.ImportPath {
			path = filepath.Join(tested.Dir, filepath.Base(path))
		}
		if s[path] == nil {
			s[path] = readSequels(path)
		}
		if found := s[path][line]; found != returns {
			return found == works
		}
	}
	return false
}

func readSequels(path string) map[int]sequel {
	byLine := map[int]sequel{}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, 0)
	if err != nil {
		return byLine
	}
	byNode := map[ast.Node]sequel{}
	ast.Inspect(file, func(node ast.Node) bool {
		statements := bodyOf(node)
		for i, statement := range statements {
			byNode[statement] = sequelOf(statements, i)
			if plain, ok := statement.(*ast.ExprStmt); ok {
				byNode[plain.X] = byNode[statement]
			}
		}
		place := token.NoPos
		if _, bound, _ := countingLoop(node); ownerOf(bound, "N") != "" {
			place = node.Pos()
		} else if call, ok := node.(*ast.CallExpr); ok && passesB(call) {
			place = call.Lparen
		}
		// A line with several of them gets the worst.
		line := files.Position(place).Line
		if known, isKnown := byLine[line]; place.IsValid() && (!isKnown || byNode[node] < known) {
			byLine[line] = byNode[node]
		}
		return true
	})
	return byLine
}

func passesB(call *ast.CallExpr) bool {
	for _, argument := range call.Args {
		if nameOfB(argument) != "" {
			return true
		}
	}
	return false
}

func sequelOf(statements []ast.Stmt, index int) sequel {
	for _, statement := range statements[index+1:] {
		if plain, ok := statement.(*ast.ExprStmt); ok {
			if call, ok := plain.X.(*ast.CallExpr); ok && ownerOf(call.Fun, "StopTimer") != "" {
				return stopsTimer
			}
		}
		if contains(statement, isWork) {
			return works
		}
	}
	for _, statement := range statements[:index] {
		if contains(statement, defersWork) {
			return works
		}
	}
	return returns
}

func defersWork(node ast.Node) bool {
	deferred, ok := node.(*ast.DeferStmt)
	return ok && isWork(deferred.Call)
}

func isWork(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.CallExpr:
		if builtIn, ok := node.Fun.(*ast.Ident); ok && builtIn.Obj == nil {
			return !harmless[builtIn.Name]
		}
		method, ok := node.Fun.(*ast.SelectorExpr)
		return !ok || ownerOf(method, "") == "" && method.Sel.Name != "KeepAlive"
	case *ast.UnaryExpr:
		return node.Op == token.ARROW
	case *ast.ForStmt, *ast.RangeStmt, *ast.SendStmt, *ast.BranchStmt:
		return true
	}
	return false
}

var harmless = map[string]bool{"len": true, "int": true, "int64": true, "uint64": true, "float64": true}
