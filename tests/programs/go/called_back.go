package main

import "C"

//export calledBack
func calledBack() { compute(300000) }
