package mat

import (
	"math"

	"github.com/cstp/cstp/mat/kernel"
)

// TopK zeroes all but the k largest elements of x.
// Among equal elements it keeps the first. It never keeps a NaN.
func TopK[T Float](x []T, k int) { keepLargest(x, k, false, T(math.Inf(-1))) }

// TopKAbs is TopK by magnitude.
func TopKAbs[T Float](x []T, k int) { keepLargest(x, k, true, 0) }

// TopKPositive is TopK among the positive elements, so it may keep fewer than k.
func TopKPositive[T Float](x []T, k int) { keepLargest(x, k, false, 0) }

// keepLargest keeps the k largest elements, by value or magnitude, from floor up.
func keepLargest[T Float](x []T, k int, abs bool, floor T) {
	if k <= 0 {
		clear(x)
		return
	}
	cut, above := threshold(x, k, abs, floor)
	// Up to the last tie that fits, elements equal to the cut stay too.
	end := 0
	for ; above < k && cut != 0 && end < len(x); end++ {
		v := x[end]
		if abs && v < 0 {
			v = -v
		}
		if v == cut {
			above++
		} else if !(v > cut) {
			x[end] = 0
		}
	}
	kernel.KeepAbove(x[end:], x[end:], abs, cut)
}

// threshold returns a cut and the number of elements above it. That is k, or
// fewer if the cut is the floor or elements tie at it.
//
// Counting is one vector pass, so this is a root search on the count. Secant steps
// end it in a few passes on smooth data. If they do not, halving the floats that
// remain in the bracket ends it in as many passes as T has bits.
func threshold[T Float](x []T, k int, abs bool, floor T) (cut T, above int) {
	const secantSteps = 14
	all := kernel.CountAbove(x, abs, floor)
	if all <= k {
		return floor, all
	}
	top := MaxAbs(x)
	lo, hi := floor, T(math.Inf(1)) // more than k are above lo, and fewer above hi
	// The count falls off like a tail, which its square root makes nearly straight.
	root := func(count int) float64 { return math.Sqrt(float64(count)) }
	left, right := [2]float64{float64(max(floor, -top)), root(all)}, [2]float64{float64(top), 0}
	for step := 0; ; step++ {
		t := T(left[0] + (right[0]-left[0])*(left[1]-root(k))/(left[1]-right[1]))
		if step%4 == 3 { // one end may be stuck
			t = T((left[0] + right[0]) / 2)
		}
		if step >= secantSteps || !(lo < t && t < hi) {
			if t = midpoint(lo, hi); t == lo {
				return hi, above
			}
		}
		switch count := kernel.CountAbove(x, abs, t); {
		case count == k:
			return t, k
		case count > k:
			lo, left = t, [2]float64{float64(t), root(count)}
		default:
			hi, above, right = t, count, [2]float64{float64(t), root(count)}
		}
	}
}

// midpoint returns the float with as many floats down to lo as up to hi, or lo
// if there is none between them. Floats of one sign are ordered like their bits.
func midpoint[T Float](lo, hi T) T {
	if lo < 0 && hi > 0 {
		return 0
	}
	a, b := math.Abs(float64(lo)), math.Abs(float64(hi))
	mid := T(math.Float64frombits((math.Float64bits(a) + math.Float64bits(b)) / 2))
	if kernel.SizeOf[T]() == 4 {
		mid = T(math.Float32frombits((math.Float32bits(float32(a)) + math.Float32bits(float32(b))) / 2))
	}
	if lo < 0 {
		mid = -mid
	}
	if mid == hi {
		return lo
	}
	return mid
}
