// Finds out what the plugged-in limiter can do. You need not edit this file.

package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
)

// probeLimiter makes one limiter, to see which suites it can serve and whether it is the sample.
func probeLimiter(offered []string, newLimiter limiterMaker) (suites []string, sample bool) {
	_, thisFile, _, _ := runtime.Caller(0)
	Clock.begin(1700000000e9)
	Clock.onRead = func() {
		sample = sample || strings.Contains(string(debug.Stack()), path.Join(path.Dir(thisFile), "bucket.go")+":")
	}
	var it Limiter
	err := recovering(func() (err error) { it, err = newLimiter(Quota{10, 10, 10, 1}, Clock.Now); return })
	Clock.onRead = nil
	lacks := map[string]bool{"queue": redisEvents != ""}
	if err == nil { // If not, each case will say what is wrong, or missing.
		noTake := it.Take == nil
		lacks = map[string]bool{
			"trace": noTake, "rewind": noTake, "race": noTake, "keys": noTake || ignoresParameter(it.Take, 0),
			"step": it.Step == nil, "validation": it.Step == nil, "retune": noTake || it.Retune == nil,
			"acquire": it.Acquire == nil, "queue": it.Acquire == nil || lacks["queue"],
		}
	}
	suites = []string{}
	for _, suite := range offered {
		if !lacks[suite] {
			suites = append(suites, suite)
		}
	}
	return suites, sample
}

// ignoresParameter is true only if the function's source shows that it is.
func ignoresParameter(function interface{}, index int) (ignores bool) {
	entry := reflect.ValueOf(function).Pointer()
	name, line := runtime.FuncForPC(entry).FileLine(entry)
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, nil, 0)
	if err != nil {
		return false
	}
	ast.Inspect(file, func(node ast.Node) bool {
		literal, ok := node.(*ast.FuncLit)
		if !ok || files.Position(literal.Pos()).Line != line || literal.Type.Params.NumFields() != reflect.TypeOf(function).NumIn() {
			return true
		}
		ignores = true
		ast.Inspect(literal.Body, func(node ast.Node) bool {
			if used, ok := node.(*ast.Ident); ok && used.Obj != nil && used.Obj.Decl == literal.Type.Params.List[index] {
				ignores = false
			}
			return ignores
		})
		return false
	})
	return ignores
}
