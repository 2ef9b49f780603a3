// Package omp finds sparse codes: it writes each signal as a combination of a
// few atoms of a dictionary. It offers exact orthogonal matching pursuit (OMP)
// and two cheaper thresholding methods. Atoms, signals and codes are rows, so
// signals ≈ codes·atoms.
//
// OMP works on the atoms' Gram matrix, which squares their condition number. It
// passes over an atom that, to working precision, lies in the span of those
// chosen: in float32 that is within a distance of 0.1% to a few percent, growing
// with K. Use float64 to tell such atoms apart.
package omp

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
	"github.com/cstp/cstp/sparse"
)

// A Method is a way to choose each signal's atoms.
type Method int

const (
	// Exact is textbook OMP. It adds the atom at the smallest angle to the
	// residual, the first among equals, and refits all by least squares.
	// Encoding with K = 1, 2, … shows the order in which it chooses.
	Exact Method = iota
	// IHT is iterative hard thresholding: z ← top-K(z + W⁺(u − Wz)), for a signal
	// u and unit atoms in the columns of W. A step is one product over the batch.
	IHT
	// HTP is hard thresholding pursuit: after each step of IHT it refits the kept
	// atoms, by three steps of conjugate gradients on |W⁺(u − Wz)|. Its steps
	// cost four times as much, and it needs fewer.
	HTP
)

// Options say how to encode. Exact needs K, Tolerance or both; the others need K.
type Options struct {
	// K is the most atoms in a code. Exact stops earlier when no atom can reduce
	// the residual by more than rounding error, as at the dictionary's rank.
	K int
	// Tolerance stops Exact once the residual's norm, not its square, is at most this.
	Tolerance float64
	Method    Method
	// Steps is the number of steps of IHT or HTP. Zero means 5.
	Steps int
}

func (o Options) check(warm bool) error {
	switch {
	case o.Method < Exact || o.Method > HTP:
		return fmt.Errorf("omp: unknown method %d", o.Method)
	case o.K < 0 || o.Steps < 0 || !(o.Tolerance >= 0):
		return fmt.Errorf("omp: K (%d), Steps (%d) and Tolerance (%v) must be zero or more", o.K, o.Steps, o.Tolerance)
	case o.Method == Exact && o.K == 0 && o.Tolerance == 0:
		return errors.New("omp: set K or Tolerance")
	case o.Method == Exact && (warm || o.Steps > 0):
		return errors.New("omp: only IHT and HTP take Steps or a start")
	case o.Method != Exact && (o.K == 0 || o.Tolerance > 0):
		return errors.New("omp: IHT and HTP need K and take no Tolerance")
	}
	return nil
}

// MaxAtoms is the size of the largest dictionary. Its Gram matrix takes 4 GB in float32.
const MaxAtoms = 1 << 15

// A Dictionary is a set of atoms prepared for encoding. It is safe for concurrent use.
type Dictionary[T mat.Float] struct {
	atoms     *mat.Dense[T]  // of unit norm, or zero
	scales    []float64      // by which shrink divided the atoms as given
	norms     []float64      // by which they were divided next
	columns   *mat.Packed[T] // atomsᵀ
	gram      *mat.Dense[T]  // atoms·atomsᵀ
	blocks    sync.Pool      // of *block[T]
	inverse   *inverse[T]    // made when thresholding first needs it
	inverting chan struct{}  // a lock on inverse that a cancelled caller can stop waiting for
}

// NewDictionary copies the atoms, one per row, and computes their Gram matrix.
// Their norms do not affect which are chosen, and a zero atom never is.
func NewDictionary[T mat.Float](ctx context.Context, atoms *mat.Dense[T]) (*Dictionary[T], error) {
	n, length := atoms.Dims()
	if n == 0 || length == 0 || n > MaxAtoms {
		return nil, fmt.Errorf("omp: %d atoms of length %d, want 1 to %d atoms that are not empty", n, length, MaxAtoms)
	}
	if err := mat.CheckFinite(atoms); err != nil {
		return nil, fmt.Errorf("omp: atoms: %w", err)
	}
	d := &Dictionary[T]{
		atoms: atoms.Clone(), norms: make([]float64, n), scales: make([]float64, n),
		inverting: make(chan struct{}, 1),
	}
	d.atoms.EachRow(func(j int, atom []T) {
		d.scales[j] = shrink(atom)
		if norm := mat.Norm(atom); norm > 0 {
			d.norms[j] = float64(norm)
			mat.Scale(atom, 1/norm)
		}
	})
	d.columns = mat.Pack(d.atoms.T())
	var err error
	if d.gram, err = mat.SymProductContext(ctx, d.atoms, d.atoms.T()); err != nil {
		return nil, err
	}
	return d, nil
}

// Encode returns a code for each row of signals, with a column for each atom.
// It works on every core, in blocks, so only its result grows with the batch.
func (d *Dictionary[T]) Encode(ctx context.Context, signals *mat.Dense[T], o Options) (*sparse.CSR[T], error) {
	return d.EncodeFrom(ctx, signals, nil, o)
}

// EncodeFrom is Encode with a warm start for IHT or HTP: a guess at each code,
// which need not be sparse. A nil start is all zeros.
func (d *Dictionary[T]) EncodeFrom(ctx context.Context, signals, start *mat.Dense[T], o Options) (*sparse.CSR[T], error) {
	if err := d.checkInput(signals, start); err != nil {
		return nil, err
	}
	if err := o.check(start != nil); err != nil {
		return nil, err
	}
	n, length := d.atoms.Dims()
	if o.K == 0 || o.K > min(n, length) {
		o.K = min(n, length)
	}
	// Blocks are tall enough for the products to run at speed, but short if one
	// signal is much work, so that the cores finish together.
	height, code := maxHeight, d.threshold
	if o.Method == Exact {
		height, code = int(min(maxHeight, 2+2e9/(float64(o.K)*float64(o.K)*float64(n)))), d.pursue
	} else if err := d.invert(ctx); err != nil {
		return nil, err
	}

	parts := make([]*sparse.CSR[T], (signals.Rows()+height-1)/height)
	err := par.Try(ctx, len(parts), func(i int) (err error) {
		b := d.load(signals, start, i*height, min(signals.Rows(), (i+1)*height))
		defer d.blocks.Put(b)
		if parts[i], err = code(ctx, b, o); err != nil {
			return err
		}
		return d.rescale(parts[i], b)
	})
	if err != nil {
		return nil, err
	}
	return sparse.Stack(n, parts...), nil
}

func (d *Dictionary[T]) checkInput(signals, start *mat.Dense[T]) error {
	n, length := d.atoms.Dims()
	if signals.Cols() != length {
		panic(fmt.Sprintf("omp: %d×%d signals for %d×%d atoms", signals.Rows(), signals.Cols(), n, length))
	}
	if err := mat.CheckFinite(signals); err != nil {
		return fmt.Errorf("omp: signals: %w", err)
	}
	if start == nil {
		return nil
	}
	if start.Rows() != signals.Rows() || start.Cols() != n {
		panic(fmt.Sprintf("omp: a %d×%d start for %d×%d codes", start.Rows(), start.Cols(), signals.Rows(), n))
	}
	if err := mat.CheckFinite(start); err != nil {
		return fmt.Errorf("omp: start: %w", err)
	}
	return nil
}
