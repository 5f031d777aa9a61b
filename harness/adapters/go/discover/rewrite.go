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
// Every other use of b.N becomes a call too, which shows whether the benchmark needs to know it
// beforehand. Lines keep their numbers.
type rewriter struct {
	edits   []edit
	counted map[ast.Expr]bool // the b.N of the loops that were rewritten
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
	r := rewriter{counted: map[ast.Expr]bool{}}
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

func (r *rewriter) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Body != nil {
			r.visitBody(node.Body.List)
		}
	case *ast.FuncLit:
		r.visitBody(node.Body.List)
	case *ast.SelectorExpr:
		if b := ownerOf(node, "N"); b != "" && !r.counted[node] {
			r.edits = append(r.edits, edit{node.Pos(), node.End(), "(*" + b + ".HotPathN())"})
		}
	}
	return true
}

// Only a loop at the top of its function is rewritten, where all that follows it can be seen.
func (r *rewriter) visitBody(statements []ast.Stmt) {
	for i, statement := range statements {
		counter, bound, body := countingLoop(statement)
		b := ownerOf(bound, "N")
		if b == "" || changes(body, counter) || leavesWork(body) || mayFinishWork(statements[i+1:]) {
			continue
		}
		r.counted[bound] = true
		header := fmt.Sprintf("for %[1]s := %[2]s.HotPathBegin(); %[1]s < %[2]s.N || %[2]s.HotPathMore(); %[1]s++ ",
			counter, b)
		r.edits = append(r.edits, edit{statement.Pos(), body.Pos(), header})
	}
}

// For b.MEMBER, where b is a parameter of type *testing.B, it gives the name of b; otherwise "".
func ownerOf(expression ast.Expr, member string) string {
	selector, ok := expression.(*ast.SelectorExpr)
	if !ok || member != "" && selector.Sel.Name != member {
		return ""
	}
	owner, ok := selector.X.(*ast.Ident)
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
func countingLoop(statement ast.Stmt) (counter string, bound ast.Expr, body *ast.BlockStmt) {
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

// Whether what follows a loop, until the timer stops, may wait for the loop's work or flush it.
func mayFinishWork(statements []ast.Stmt) bool {
	for _, statement := range statements {
		if plain, ok := statement.(*ast.ExprStmt); ok {
			if call, ok := plain.X.(*ast.CallExpr); ok && ownerOf(call.Fun, "StopTimer") != "" {
				return false
			}
		}
		if contains(statement, isWork) {
			return true
		}
	}
	return false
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
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}

var harmless = map[string]bool{"len": true, "int": true, "int64": true, "uint64": true, "float64": true}
