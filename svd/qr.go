package svd

import (
	"context"
	"fmt"
	"slices"

	"github.com/cstp/cstp/mat"
)

// Householder QR works here on the transpose, so that every vector is a row.
// Reflector j is I − τ·vᵀv, and takes entries j+1… of vector j to zero. The
// reflectors of a panel of vectors are found one by one, and then applied to
// all the other vectors together as I − VᵀTV, in products.
//
// Pivoting takes the longest remaining vector next, which usually forces the
// reflectors to be applied one by one. Here the longest vectors form the
// panel, and it ends early once its best is less than half as long as the best
// outside it. Every pivot is then within a factor of two of the longest.

const panel = 32

// A reflection is the product of a panel's reflectors, I − VᵀTV. It acts on
// the entries from first on.
type reflection[T mat.Float] struct {
	first int
	v, t  *mat.Dense[T]
}

// apply sets x = x·(I − VᵀTV), where t is T or, for the inverse, Tᵀ.
func (h reflection[T]) apply(x *mat.Dense[T], t mat.Operand[T]) {
	mat.MulAdd(x, -1, mat.Product(mat.Product(x, h.v.T()), t), h.v)
}

// householder is a QR factorisation of n vectors of length m ≥ n.
type householder[T mat.Float] struct {
	vectors *mat.Dense[T] // n×m; ends as Rᵀ, followed by zeros
	order   []int         // row i was row order[i] before pivoting
	steps   []reflection[T]
}

// triangularise factors the rows of vectors, in place.
func triangularise[T mat.Float](ctx context.Context, vectors *mat.Dense[T], pivot bool) (*householder[T], error) {
	n, m := vectors.Dims()
	h := &householder[T]{vectors: vectors, order: sequence(n)}
	for first := 0; first < n; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		end := min(n, first+panel)
		var rival T
		if pivot {
			rival = h.gatherLongest(first, end)
		}
		step := h.factorPanel(first, end, pivot, rival)
		step.apply(vectors.Slice(end, n, first, m), step.t)
		h.steps = append(h.steps, step)
		first += step.v.Rows()
	}
	return h, nil
}

// gatherLongest moves the longest remaining vectors to rows first…end−1, and
// returns the greatest length among the rest.
func (h *householder[T]) gatherLongest(first, end int) (rival T) {
	n, m := h.vectors.Dims()
	lengths := rowNorms(h.vectors.Slice(first, n, first, m))
	for i := range end - first {
		best := i + mat.ArgMax(lengths[i:])
		h.swap(first+i, first+best)
		lengths[i], lengths[best] = lengths[best], lengths[i]
	}
	return T(mat.MaxAbs(lengths[end-first:]))
}

func (h *householder[T]) swap(i, j int) {
	a, b := h.vectors.Row(i), h.vectors.Row(j)
	for k := range a {
		a[k], b[k] = b[k], a[k]
	}
	h.order[i], h.order[j] = h.order[j], h.order[i]
}

// factorPanel triangularises rows first…end−1, or as many as beat the rival.
func (h *householder[T]) factorPanel(first, end int, pivot bool, rival T) reflection[T] {
	m, size := h.vectors.Cols(), end-first
	v, t := mat.New[T](size, m-first), mat.New[T](size, size)
	lengths := rowNorms(h.vectors.Slice(first, end, first, m)) // from entry j on
	k := 0
	for ; k < size; k++ {
		j := first + k
		if pivot {
			best := k + mat.ArgMax(lengths[k:])
			if lengths[best] < rival/2 {
				break
			}
			h.swap(j, first+best)
		}
		u := v.Row(k)[k:]
		tau := reflector(u, h.vectors.Row(j)[j:])
		for i := j + 1; i < end; i++ {
			x := h.vectors.Row(i)[j:]
			mat.Axpy(x, -tau*mat.Dot(x, u), u)
			if pivot {
				lengths[i-first] = mat.Norm(x[1:])
			}
		}
		t.Set(k, k, tau)
	}
	v, t = v.RowRange(0, k), t.Slice(0, k, 0, k)

	// Appending the reflector u appends the column −τ·T·V·uᵀ to T.
	overlap := mat.Product(v, v.T())
	for j := range k {
		for i := range j {
			t.Set(i, j, -t.At(j, j)*mat.Dot(t.Row(i)[i:j], overlap.Row(j)[i:j]))
		}
	}
	return reflection[T]{first, v, t}
}

// reflector finds the I − τ·uᵀu that takes x onto its first axis, and applies
// it to x. u must be zero on entry.
func reflector[T mat.Float](u, x []T) (tau T) {
	u[0] = 1
	length := T(mat.Norm(x))
	if float64(length) < tiny[T]() { // too few bits to give a direction
		clear(x[1:])
		return 0
	}
	if x[0] > 0 { // the far side of the axis, so that x[0] − length cannot cancel
		length = -length
	}
	mat.Axpy(u[1:], 1/(x[0]-length), x[1:])
	tau = (length - x[0]) / length
	clear(x)
	x[0] = length
	return tau
}

// basis returns the first count ≤ m rows of Qᵀ, with the signs that make R's
// diagonal positive.
func (h *householder[T]) basis(ctx context.Context, count int) (*mat.Dense[T], error) {
	n, m := h.vectors.Dims()
	q := mat.New[T](count, m)
	for i := range count {
		q.Set(i, i, 1)
		if i < n && h.vectors.At(i, i) < 0 {
			q.Set(i, i, -1)
		}
	}
	for _, step := range slices.Backward(h.steps) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step.apply(q.Slice(step.first, count, step.first, m), step.t.T())
	}
	return q, nil
}

// orthonormalise returns count orthonormal columns, of which the first k span
// the first k rows of vectors, for every k. It destroys vectors.
func orthonormalise[T mat.Float](ctx context.Context, vectors *mat.Dense[T], count int) (*mat.Dense[T], error) {
	h, err := triangularise(ctx, vectors, false)
	if err != nil {
		return nil, err
	}
	q, err := h.basis(ctx, count)
	if err != nil {
		return nil, err
	}
	return q.T().Clone(), nil
}

// Orthonormal returns the Q of the thin factorisation a = Q·R, where a is m×n
// with m ≥ n and R's diagonal is not negative. Q's columns are orthonormal
// whatever a's rank. For a Gaussian a, Q is uniformly distributed.
func Orthonormal[T mat.Float](ctx context.Context, a *mat.Dense[T]) (*mat.Dense[T], error) {
	return columnBasis(ctx, a, a.Cols())
}

// Complete returns an m×m orthogonal matrix that begins with the columns of
// [Orthonormal](a). If a's columns are orthonormal, these are a itself, to
// rounding error.
func Complete[T mat.Float](ctx context.Context, a *mat.Dense[T]) (*mat.Dense[T], error) {
	return columnBasis(ctx, a, a.Rows())
}

func columnBasis[T mat.Float](ctx context.Context, a *mat.Dense[T], count int) (*mat.Dense[T], error) {
	if m, n := a.Dims(); m < n {
		panic(fmt.Sprintf("svd: a %d×%d matrix has too many columns to make them orthonormal", m, n))
	}
	if err := checkFinite(a); err != nil {
		return nil, err
	}
	vectors := a.T().Clone()
	for i := range vectors.Rows() {
		rescale(vectors.RowRange(i, i+1), 0)
	}
	return orthonormalise(ctx, vectors, count)
}
