// Prints what Go's runtime says of addresses all over this program: the innermost function, file and line.
package main

import (
	"bufio"
	"os"
	"reflect"
	"runtime"
	"strconv"
)

func main() {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for pc := reflect.ValueOf(main).Pointer(); runtime.FuncForPC(pc) != nil; pc -= 101 {
		function := runtime.FuncForPC(pc)
		// Up to Go 1.19 it cannot name the first function.
		if file, line := function.FileLine(pc); line > 0 && function.Name() != "" {
			out.WriteString(strconv.Itoa(int(pc)) + " " + function.Name() + " " + file + ":" + strconv.Itoa(line) + "\n")
		}
	}
}
