package kernel

import "math"

// An Elimination is one step of a pivoted factorisation, fused into one pass:
//
//	Y = Start + Σ Weights[i]·M[Rows[i]·MRow:]
//	C = C + Alpha·Y
//
// All the vectors are as long as C.
type Elimination[T Float] struct {
	Y, Start, C []T
	M           []T
	MRow        int
	Rows        []int32
	Weights     []T
	Alpha       T

	best [MaxTileCols]T // a vector of each lane's largest |C|, then one of where it was
}

// Run takes the step, and returns the first place of the largest magnitude in C,
// and that magnitude. With a NaN in C, the magnitude is unspecified.
func (e *Elimination[T]) Run() (at int, top T) {
	r, c := current[T](), e.C
	y, start, weights := e.Y[:len(c)], e.Start[:len(c)], e.Weights[:len(e.Rows)]
	if len(c) > 1<<24 || e.MRow < 0 || e.MRow > math.MaxInt32 { // the kernels count in T
		panic("kernel: malformed elimination")
	}
	for _, row := range e.Rows {
		_ = e.M[int64(row)*int64(e.MRow) : len(e.M) : len(e.M)][:len(c)]
	}
	n := r.whole(len(c))
	r.eliminate(y[:n], start, c, e.M, e.MRow, e.Rows, weights, e.best[:], e.Alpha)
	for _, v := range e.best[:r.lanes] {
		top = max(top, v)
	}
	at = max(n-1, 0)
	for lane, v := range e.best[:r.lanes] {
		if v == top {
			at = min(at, int(e.best[r.lanes+lane])*r.lanes+lane)
		}
	}
	for j := n; j < len(c); j++ {
		y[j] = start[j]
		for i, row := range e.Rows {
			y[j] += weights[i] * e.M[int(row)*e.MRow+j]
		}
		c[j] += e.Alpha * y[j]
		if v := max(c[j], -c[j]); v > top {
			at, top = j, v
		}
	}
	return at, top
}

func eliminate[T Float](y, start, c, m []T, mRow int, rows []int32, weights, best []T, alpha T) {
	copy(y, start)
	addRows(y, m, mRow, rows, weights)
	axpy(c[:len(y)], y, alpha)
	clear(best[:4])
	for j, v := range c[:len(y)] {
		if v = T(math.Abs(float64(v))); v > best[j%2] {
			best[j%2], best[2+j%2] = v, T(j/2)
		}
	}
}
