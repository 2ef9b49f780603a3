package kernel

import "math"

// Each wrapper gives the whole vectors to the active kernel and the rest to its
// twin. Further operands must be at least as long as the first.

// Dot returns Σ x[i]·y[i].
func Dot[T Float](x, y []T) T {
	r := current[T]()
	n := r.whole(len(x))
	return r.dot(x[:n], y[:n]) + dot(x[n:], y[n:])
}

// DotRows sets y[i] to the dot product of x with m[i·mRow:].
func DotRows[T Float](y, m []T, mRow int, x []T) {
	r := current[T]()
	n := r.whole(len(x))
	row := func(i int) []T { return m[i*mRow:][:len(x)] }
	for i := 0; i < len(y); i += 4 {
		if i+4 > len(y) {
			for ; i < len(y); i++ {
				y[i] = Dot(x, row(i))
			}
			return
		}
		r.dot4(x[:n], row(i), row(i+1), row(i+2), row(i+3), y[i:i+4])
		for j := i; j < i+4 && n < len(x); j++ {
			y[j] += dot(x[n:], row(j)[n:])
		}
	}
}

// Axpy adds alpha·x to y.
func Axpy[T Float](y, x []T, alpha T) {
	r := current[T]()
	n := r.whole(len(y))
	r.axpy(y[:n], x[:n], alpha)
	axpy(y[n:], x[n:], alpha)
}

// Scale multiplies x by alpha.
func Scale[T Float](x []T, alpha T) {
	r := current[T]()
	n := r.whole(len(x))
	r.scale(x[:n], alpha)
	scale(x[n:], alpha)
}

// MulElem sets dst[i] = x[i]·y[i].
func MulElem[T Float](dst, x, y []T) {
	r := current[T]()
	n := r.whole(len(dst))
	r.mulElem(dst[:n], x[:n], y[:n])
	mulElem(dst[n:], x[n:], y[n:])
}

// Rotate replaces x and y by c·x + s·y and c·y − s·x.
func Rotate[T Float](x, y []T, c, s T) {
	r := current[T]()
	n := r.whole(len(x))
	r.rotate(x[:n], y[:n], c, s)
	rotate(x[n:], y[n:], c, s)
}

// AddRows adds Σ weights[i]·m[rows[i]·mRow:] to y, holding y in registers.
func AddRows[T Float](y, m []T, mRow int, rows []int32, weights []T) {
	if len(y) == 0 || len(rows) == 0 {
		return
	}
	var last uint32 // a negative row becomes a huge one
	for _, row := range rows {
		last = max(last, uint32(row))
	}
	if len(m) < len(y) || mRow < 1 || uint64(last) > uint64(min((len(m)-len(y))/mRow, math.MaxInt32)) {
		panic("kernel: row out of range")
	}
	r := current[T]()
	n := r.whole(len(y))
	r.addRows(y[:n], m, mRow, rows, weights[:len(rows)])
	if n < len(y) {
		addRows(y[n:], m[n:], mRow, rows, weights)
	}
}

// MaxAbs returns the largest |x[i]|. With a NaN in x, the result is unspecified.
func MaxAbs[T Float](x []T) T {
	r := current[T]()
	n := r.whole(len(x))
	return max(r.maxAbs(x[:n]), maxAbs(x[n:]))
}

// CountAbove counts the x[i], or with abs the |x[i]|, that exceed threshold.
func CountAbove[T Float](x []T, abs bool, threshold T) int {
	const exact = 1 << 24 // the kernels count in T
	r, sign, count := current[T](), signBit[T](abs), 0
	for len(x) >= r.lanes {
		n := r.whole(min(len(x), exact))
		count += int(r.countAbove(x[:n], sign, threshold))
		x = x[n:]
	}
	return count + int(countAbove(x, sign, threshold))
}

// KeepAbove zeroes x[i] unless key[i], or with abs |key[i]|, exceeds threshold.
func KeepAbove[T Float](x, key []T, abs bool, threshold T) {
	r, sign := current[T](), signBit[T](abs)
	n := r.whole(len(x))
	r.keepAbove(x[:n], key[:n], sign, threshold)
	keepAbove(x[n:], key[n:], sign, threshold)
}

// signBit returns the bits that a kernel clears before it compares: −0 or 0.
func signBit[T Float](abs bool) T {
	if abs {
		return T(math.Copysign(0, -1))
	}
	return 0
}
