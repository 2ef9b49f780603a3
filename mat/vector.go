package mat

import (
	"fmt"
	"math"
	"slices"

	"github.com/cstp/cstp/mat/kernel"
)

// Dot returns Σ x[i]·y[i].
func Dot[T Float](x, y []T) T {
	sameLen(len(x), len(y))
	return kernel.Dot(x, y)
}

// Axpy adds alpha·x to y.
func Axpy[T Float](y []T, alpha T, x []T) {
	sameLen(len(y), len(x))
	kernel.Axpy(y, x, alpha)
}

// Scale multiplies x by alpha.
func Scale[T Float](x []T, alpha T) { kernel.Scale(x, alpha) }

// MulElem sets dst[i] = x[i]·y[i]. dst may be x or y.
func MulElem[T Float](dst, x, y []T) {
	sameLen(len(dst), len(x))
	sameLen(len(dst), len(y))
	kernel.MulElem(dst, x, y)
}

// Mask zeroes x wherever key is zero.
func Mask[T Float](x, key []T) {
	sameLen(len(x), len(key))
	kernel.KeepAbove(x, key, true, 0)
}

// Rotate replaces x and y by c·x + s·y and c·y − s·x.
func Rotate[T Float](x, y []T, c, s T) {
	sameLen(len(x), len(y))
	kernel.Rotate(x, y, c, s)
}

// AddRows adds Σ weights[i]·m.Row(rows[i]) to y: a sparse vector times m.
func AddRows[T Float](y []T, m *Dense[T], rows []int32, weights []T) {
	sameLen(len(y), m.cols)
	sameLen(len(rows), len(weights))
	group := len(rows)
	if m.cols*kernel.SizeOf[T]() > 512 {
		group = 4 // long rows are streams, and the prefetcher follows only a few
	}
	for lo := 0; lo < len(rows); lo += group {
		hi := min(len(rows), lo+group)
		kernel.AddRows(y, m.data, m.stride, rows[lo:hi], weights[lo:hi])
	}
}

// MaxAbs returns the largest |x[i]|. With a NaN in x, the result is unspecified.
func MaxAbs[T Float](x []T) T { return kernel.MaxAbs(x) }

// ArgMax returns the first place of the largest element of x, which must not be
// empty. With a NaN in x, it returns −1.
func ArgMax[T Float](x []T) int { return slices.Index(x, slices.Max(x)) }

// Norm returns the Euclidean length of x, even if its square is out of T's range.
func Norm[T Float](x []T) T {
	smallest := 0x1p-900 // sum of squares that underflow cannot have hurt
	if kernel.SizeOf[T]() == 4 {
		smallest = 0x1p-80
	}
	sum := float64(kernel.Dot(x, x))
	if math.IsNaN(sum) || sum > smallest && !math.IsInf(sum, 1) {
		return T(math.Sqrt(sum))
	}
	top := float64(MaxAbs(x))
	if top == 0 || math.IsInf(top, 1) {
		return T(top)
	}
	sum = 0
	for _, v := range x {
		ratio := float64(v) / top
		sum += ratio * ratio
	}
	return T(top * math.Sqrt(sum))
}

func sameLen(a, b int) {
	if a != b {
		panic(fmt.Sprintf("mat: vectors of lengths %d and %d", a, b))
	}
}
