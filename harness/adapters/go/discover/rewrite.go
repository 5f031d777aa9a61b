package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"sort"
)

// A loop over b.N has no call in which to wait for the next batch, so it is given one:
//
//	for i := 0; i < b.N; i++    becomes    for i := b.HotPathBegin(); i < b.N || b.HotPathMore(); i++
//
// Every other use of b.N gets a call too, which shows whether the benchmark needs to know it
// beforehand. Lines keep their numbers.
type rewriter struct {
	edits     []edit
	counted   map[ast.Expr]bool // the b.N of the loops that were rewritten
	mayRefill map[ast.Node]bool
}

type edit struct {
	from, to token.Pos
	text     string
}

// Gives nil if there is nothing to change. A file that does not parse is left to the compiler.
func rewriteLoops(text []byte) []byte {
	if !bytes.Contains(text, []byte("testing.B")) {
		return nil
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, 0)
	if err != nil {
		return nil
	}
	r := rewriter{counted: map[ast.Expr]bool{}, mayRefill: map[ast.Node]bool{}}
	ast.Inspect(file, r.visit)
	if r.edits == nil {
		return nil
	}
	sort.Slice(r.edits, func(i, j int) bool { return r.edits[i].from < r.edits[j].from })
	var rewritten []byte
	copied := 0
	for _, one := range r.edits {
		rewritten = append(rewritten, text[copied:files.Position(one.from).Offset]...)
		rewritten = append(rewritten, one.text...)
		copied = files.Position(one.to).Offset
	}
	return append(rewritten, text[copied:]...)
}

// The statements of a function, or nil for any other node.
func bodyOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Body != nil {
			return node.Body.List
		}
	case *ast.FuncLit:
		return node.Body.List
	}
	return nil
}

func (r *rewriter) visit(node ast.Node) bool {
	statements := bodyOf(node)
	// Only at the top of its function can all that follows a loop be seen.
	for i, statement := range statements {
		r.mayRefill[statement] = sequelOf(statements, i) != works
	}
	counter, bound, body := countingLoop(node)
	if b := ownerOf(bound, "N"); b != "" && !changes(body, counter) {
		header := "%[1]s := %[2]s.HotPathFixed(); %[1]s < %[2]s.N; %[1]s++ "
		if r.mayRefill[node] && !leavesWork(body) {
			header = "%[1]s := %[2]s.HotPathBegin(); %[1]s < %[2]s.N || %[2]s.HotPathMore(); %[1]s++ "
		}
		r.counted[bound] = true
		r.edits = append(r.edits, edit{node.Pos(), body.Pos(), "for " + fmt.Sprintf(header, counter, b)})
	}
	if selector, ok := node.(*ast.SelectorExpr); ok && !r.counted[selector] {
		if b := ownerOf(selector, "N"); b != "" {
			r.edits = append(r.edits, edit{node.Pos(), node.End(), "(*" + b + ".HotPathN())"})
		}
	}
	return true
}

// For b.MEMBER, it gives the name of b; otherwise "".
func ownerOf(expression ast.Expr, member string) string {
	selector, ok := expression.(*ast.SelectorExpr)
	if !ok || member != "" && selector.Sel.Name != member {
		return ""
	}
	return nameOfB(selector.X)
}

// For a parameter of type *testing.B, it gives its name; otherwise "".
func nameOfB(expression ast.Expr) string {
	owner, ok := expression.(*ast.Ident)
	if !ok || owner.Obj == nil {
		return ""
	}
	if field, ok := owner.Obj.Decl.(*ast.Field); ok {
		if pointer, ok := field.Type.(*ast.StarExpr); ok {
			if name, ok := pointer.X.(*ast.SelectorExpr); ok && isName(name.X, "testing") && name.Sel.Name == "B" {
				return owner.Name
			}
		}
	}
	return ""
}

func isName(expression ast.Expr, name string) bool {
	identifier, ok := expression.(*ast.Ident)
	return ok && identifier.Name == name
}

// Takes apart `for i := 0; i < BOUND; i++` and `for range BOUND`. Any other statement has no bound.
func countingLoop(statement ast.Node) (counter string, bound ast.Expr, body *ast.BlockStmt) {
	switch loop := statement.(type) {
	case *ast.RangeStmt:
		if loop.Key == nil || isName(loop.Key, "_") {
			return "hotPathCounter", loop.X, loop.Body
		}
		if key, ok := loop.Key.(*ast.Ident); ok && loop.Tok == token.DEFINE {
			return key.Name, loop.X, loop.Body
		}
	case *ast.ForStmt:
		start, isAssigned := loop.Init.(*ast.AssignStmt)
		test, isCompared := loop.Cond.(*ast.BinaryExpr)
		step, isStepped := loop.Post.(*ast.IncDecStmt)
		if !isAssigned || !isCompared || !isStepped || len(start.Lhs) != 1 || start.Tok != token.DEFINE {
			break
		}
		name := start.Lhs[0].(*ast.Ident).Name
		first, ok := start.Rhs[0].(*ast.BasicLit)
		if ok && first.Value == "0" && test.Op == token.LSS && isName(test.X, name) &&
			step.Tok == token.INC && isName(step.X, name) {
			return name, test.Y, loop.Body
		}
	}
	return "", nil, nil
}

func contains(root ast.Node, matches func(ast.Node) bool) (found bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		found = found || matches(node)
		return !found
	})
	return found
}

func changes(body *ast.BlockStmt, counter string) bool {
	return contains(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.IncDecStmt:
			return isName(node.X, counter)
		case *ast.AssignStmt:
			return node.Tok != token.DEFINE && isName(node.Lhs[0], counter)
		}
		return false
	})
}

// Whether an iteration may end before its work has.
func leavesWork(body *ast.BlockStmt) bool {
	return contains(body, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.GoStmt, *ast.SendStmt, *ast.DeferStmt:
			return true
		}
		return false
	})
}
