package kernel

import "math"

// plain returns the Go twins as a set of their own, with "vectors" of two.
func plain[T Float]() routines[T] {
	return routines[T]{
		lanes: 2, tileCols: 2,
		strip: strip[T], stripNarrow: strip[T], stream: stream[T], eliminate: eliminate[T],
		transpose: func(dst []T, dstRow int, src []T, srcRow, cols int) {
			transpose(dst, dstRow, src, srcRow, 2, cols)
		},
		dot: dot[T], dot4: dot4[T], axpy: axpy[T], scale: scale[T], mulElem: mulElem[T], rotate: rotate[T], rotateDot: rotateDot[T],
		addRows: addRows[T], maxAbs: maxAbs[T], countAbove: countAbove[T], keepAbove: keepAbove[T],
	}
}

// strip is a stripFunc with tiles two columns wide. It takes three rows at a
// time, as six sums and their operands are what the compiler keeps in registers.
func strip[T Float](c []T, cRow int, a []T, aRow, aStep, _ int, b []T, bNext, rows, depth, tiles int, alpha T, add int) {
	span := (depth-1)*aStep + 1
	row := func(i int) []T { return a[min(i, rows-1)*aRow:][:span] }
	for t := range tiles {
		for i := 0; i < rows; i += 3 {
			var sums [3][2]T
			tile3x2(&sums, row(i), row(i+1), row(i+2), aStep, b[t*bNext:][:2*depth])
			for r, sum := range sums[:min(3, rows-i)] {
				out := c[(i+r)*cRow+2*t:][:2]
				if add == 0 {
					out[0], out[1] = 0, 0
				}
				out[0] += alpha * sum[0]
				out[1] += alpha * sum[1]
			}
		}
	}
}

func tile3x2[T Float](sums *[3][2]T, a0, a1, a2 []T, aStep int, b []T) {
	var s00, s01, s10, s11, s20, s21 T
	a1, a2 = a1[:len(a0)], a2[:len(a0)]
	for p, q := 0, 0; q < len(b)-1; p, q = p+aStep, q+2 {
		b0, b1 := b[q], b[q+1]
		s00 += a0[p] * b0
		s01 += a0[p] * b1
		s10 += a1[p] * b0
		s11 += a1[p] * b1
		s20 += a2[p] * b0
		s21 += a2[p] * b1
	}
	*sums = [3][2]T{{s00, s01}, {s10, s11}, {s20, s21}}
}

func transpose[T Float](dst []T, dstRow int, src []T, srcRow, rows, cols int) {
	for i := range rows {
		for j, v := range src[i*srcRow:][:cols] {
			dst[j*dstRow+i] = v
		}
	}
}

func dot[T Float](x, y []T) T {
	var s0, s1, s2, s3 T // four chains hide the latency of an addition
	y = y[:len(x)]
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func dot4[T Float](x, a, b, c, d, sums []T) {
	sums[0], sums[1], sums[2], sums[3] = dot(x, a), dot(x, b), dot(x, c), dot(x, d)
}

func axpy[T Float](y, x []T, alpha T) {
	for i, v := range x[:len(y)] {
		y[i] += alpha * v
	}
}

func scale[T Float](x []T, alpha T) {
	for i := range x {
		x[i] *= alpha
	}
}

func mulElem[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func rotate[T Float](x, y []T, c, s T) {
	for i := range x {
		x[i], y[i] = c*x[i]+s*y[i], c*y[i]-s*x[i]
	}
}

func addRows[T Float](y, m []T, mRow int, rows []int32, weights []T) {
	for i, row := range rows {
		axpy(y, m[int(row)*mRow:], weights[i])
	}
}

func maxAbs[T Float](x []T) T {
	var top T
	for _, v := range x {
		if v = T(math.Abs(float64(v))); v > top {
			top = v
		}
	}
	return top
}

func countAbove[T Float](x []T, sign, threshold T) T {
	count := 0
	for _, v := range x {
		if clearBits(v, sign) > float64(threshold) {
			count++
		}
	}
	return T(count)
}

func keepAbove[T Float](x, key []T, sign, threshold T) {
	for i, v := range key[:len(x)] {
		if !(clearBits(v, sign) > float64(threshold)) { // true of NaN, too
			x[i] = 0
		}
	}
}

func clearBits[T Float](v, sign T) float64 {
	return math.Float64frombits(math.Float64bits(float64(v)) &^ math.Float64bits(float64(sign)))
}
