package sparse

// The DCT matrix is a product of O(log n) sparse ones, so applying it needs no
// loop of its own. The factors come from the Hartley transform, the real-valued
// relative of Fourier's:
//
//	H[k] = Σⱼ x[j]·(cos + sin)(2πjk/n)
//
// It splits into one factor for each prime that divides n, and the DCT is a
// Hartley transform between a permutation and a rotation (Makhoul). If n has a
// large prime factor, the DCT is first rewritten as a convolution (Bluestein),
// which may be padded to any convenient length.

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"github.com/cstp/cstp/mat"
)

// maxRadix is the largest prime whose own factor is cheaper than a convolution.
const maxRadix = 127

// DCT is the orthonormal DCT-II of length n, the matrix
//
//	D[k][j] = s(k)·cos(πk(2j+1)/2n),   s(0) = √(1/n), s(k) = √(2/n) otherwise,
//
// in O(n log n) memory and time per sample. It is safe for concurrent use.
type DCT[T mat.Float] struct {
	n                 int
	forward, backward []*CSR[T] // the factors of D and of Dᵀ, in the order they act
}

// NewDCT returns the transform of length n. It panics unless n is positive.
func NewDCT[T mat.Float](n int) *DCT[T] {
	if n < 1 {
		panic(fmt.Sprintf("sparse: no DCT has length %d", n))
	}
	factors := bluestein[T]
	if _, smooth := radices(n); smooth {
		factors = makhoul[T]
	}
	d := &DCT[T]{n: n, forward: factors(n)}
	for _, f := range slices.Backward(d.forward) {
		d.backward = append(d.backward, f.Transpose())
	}
	return d
}

// Dims returns n twice.
func (d *DCT[T]) Dims() (rows, cols int) { return d.n, d.n }

// Project sets dst = x·Dᵀ: it transforms each row of x. It panics if dst overlaps x.
func (d *DCT[T]) Project(dst, x *mat.Dense[T]) { d.apply(dst, x, d.forward) }

// BackProject sets dst = y·D, which undoes Project. It panics if dst overlaps y.
func (d *DCT[T]) BackProject(dst, y *mat.Dense[T]) { d.apply(dst, y, d.backward) }

// Dense returns D written out.
func (d *DCT[T]) Dense() *mat.Dense[T] {
	m := mat.New[T](d.n, d.n)
	d.BackProject(m, mat.Identity[T](d.n))
	return m
}

func (d *DCT[T]) apply(dst, x *mat.Dense[T], factors []*CSR[T]) {
	checkProduct(dst, x.Rows(), x.Cols(), d.n, d.n)
	checkApart(dst, x)
	if x.Rows() < fewSamples {
		for s := range x.Rows() {
			copy(dst.Row(s), chain(factors, x.Row(s)))
		}
		return
	}
	height := factors[0].rows // no factor is taller
	eachTile(x.Rows(), height, height, func(lo, hi int, in, out *mat.Dense[T]) {
		mat.Copy(in.Slice(0, d.n, 0, hi-lo), x.RowRange(lo, hi).T())
		for _, f := range factors {
			f.mulTile(out.RowRange(0, f.rows), in, bands{1, f.starts})
			in, out = out, in
		}
		mat.Copy(dst.RowRange(lo, hi), in.Slice(0, d.n, 0, hi-lo).T())
	})
}

// chain applies each factor in turn to the vector x.
func chain[T mat.Float](factors []*CSR[T], x []T) []T {
	in, out := make([]T, factors[0].rows), make([]T, factors[0].rows)
	copy(in, x)
	for _, f := range factors {
		f.mulVec(out, in)
		in, out = out, in
	}
	return in
}

// makhoul takes the Hartley transform H of the even samples followed by the odd
// ones backward. Then X[k] = s(k)·(H[k]·cos(θ+π/4) + H[−k]·sin(θ+π/4))/√2, θ = πk/2n.
func makhoul[T mat.Float](n int) []*CSR[T] {
	reorder := factor[T](n, n, func(i int, put func(int, float64)) {
		put(min(2*i, 2*(n-i)-1), 1)
	})
	rotate := factor[T](n, n, func(k int, put func(int, float64)) {
		z := turn(int64(2*k+n), 8*n)
		put(k, real(z)*rowScale(k, n)/math.Sqrt2)
		put((n-k)%n, imag(z)*rowScale(k, n)/math.Sqrt2)
	})
	return slices.Concat([]*CSR[T]{reorder}, hartley[T](n, 1), []*CSR[T]{rotate})
}

// bluestein uses k(2j+1) = j² − (k−j)² + k² + k. With w = exp(iπ/2n),
//
//	X[k] = s(k)·Re w^(k²+k)·Σⱼ w^−(k−j)²·w^j²·x[j].
//
// The sum is a convolution with an even function, which the Hartley transform
// turns into a multiplication. Real and imaginary parts are interleaved.
func bluestein[T mat.Float](n int) []*CSR[T] {
	unit := 1 << (bits.Len(uint(n)) - 3)
	size := (2*n + unit - 1) / unit * unit                                 // a power of two times at most 16
	w := func(j, k int) complex128 { return turn(int64(j)*int64(k), 4*n) } // w^jk
	chirp := make([]float64, 2*size)
	for j := range size {
		lag := min(j, size-j)
		z := cmplx.Conj(w(lag, lag)) / complex(float64(size), 0)
		chirp[2*j], chirp[2*j+1] = real(z), imag(z)
	}
	chirp = chain(hartley[float64](size, 2), chirp)

	enter := factor[T](2*size, n, func(i int, put func(int, float64)) {
		if j := i / 2; j < n {
			z := w(j, j)
			put(j, [2]float64{real(z), imag(z)}[i%2])
		}
	})
	multiply := factor[T](2*size, 2*size, func(i int, put func(int, float64)) {
		put(i, chirp[i&^1])
		put(i^1, chirp[i|1]*float64(2*(i%2)-1))
	})
	leave := factor[T](n, 2*size, func(k int, put func(int, float64)) {
		z := w(k, k+1)
		put(2*k, real(z)*rowScale(k, n))
		put(2*k+1, -imag(z)*rowScale(k, n))
	})
	h := hartley[T](size, 2) // its own inverse, but for a factor of size
	return slices.Concat([]*CSR[T]{enter}, h, []*CSR[T]{multiply}, h, []*CSR[T]{leave})
}

// hartley returns the factors that transform count interleaved signals of length
// n. Each merges p interleaved transforms H₀, H₁, … into one p times as long:
//
//	H[k] = Σᵣ Hᵣ[k]·cos(2πrk/length) + Hᵣ[−k]·sin(2πrk/length)
func hartley[T mat.Float](n, count int) (factors []*CSR[T]) {
	ps, _ := radices(n)
	short := 1
	for _, p := range ps {
		length := short * p
		signals := count * n / length
		factors = append(factors, factor[T](count*n, count*n, func(i int, put func(int, float64)) {
			k, signal := i/signals, i%signals
			for r := range p {
				z := turn(int64(r)*int64(k), length)
				put((k%short*p+r)*signals+signal, real(z))
				put(((length-k)%short*p+r)*signals+signal, imag(z))
			}
		}))
		short = length
	}
	return factors
}

// radices splits n into fours and primes, and reports whether those up to maxRadix suffice.
func radices(n int) (ps []int, smooth bool) {
	for ; n%4 == 0; n /= 4 {
		ps = append(ps, 4)
	}
	for p := 2; p <= maxRadix; p++ {
		for ; n%p == 0; n /= p {
			ps = append(ps, p)
		}
	}
	return ps, n == 1
}

// factor builds a matrix row by row. Values put in the same column add up.
func factor[T mat.Float](rows, cols int, row func(i int, put func(j int, v float64))) *CSR[T] {
	c, sums := empty[T](cols, rows), map[int]float64{}
	for i := range rows {
		clear(sums)
		row(i, func(j int, v float64) { sums[j] += v })
		for _, j := range slices.Sorted(maps.Keys(sums)) {
			if sums[j] != 0 {
				c.add(j, T(sums[j]))
			}
		}
		c.endRow()
	}
	return c
}

// turn returns exp(2πi·a/b), reducing a first so that no precision is lost.
func turn(a int64, b int) complex128 {
	return cmplx.Rect(1, 2*math.Pi*float64(a%int64(b))/float64(b))
}

// rowScale is s(k).
func rowScale(k, n int) float64 { return math.Sqrt(float64(min(k+1, 2)) / float64(n)) }
