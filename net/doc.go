// Package net trains and runs Cascaded Compressed Sensing networks (Lu, Chen,
// Guo and Li, "Cascaded Compressed Sensing Networks: A Reversible Architecture
// for Layerwise Learning"). Equation numbers in this package are that paper's.
//
// A layer is a projection W, an orthonormal dictionary D and a threshold f that
// keeps the k largest positive entries: h = f(D·W·x). Targets travel backward by
// sparse recovery, and each layer is then fitted to its own target alone.
//
// [Train] makes a [Model], [Model.Predict] runs it, and [Model.Save] and [Load]
// keep it. To study the method, read these files in order:
//
//	layer.go       the forward pass, eq. 1
//	paper.go       Algorithm 1
//	dictionary.go  Algorithm 2
//	classifier.go  eq. 2, 3, 6 and 12
//	recovery.go    eq. 4
//	fit.go         eq. 7 to 10, and 13
//	iterated.go    the default recipe: the same three phases, on every batch
//
// Samples are rows, so the paper's W·x is X·Wᵀ here.
package net
