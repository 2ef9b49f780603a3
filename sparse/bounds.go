package sparse

import (
	"fmt"
	"math"
)

// A Problem is the recovery of the support of x from y = Wx + noise. The noise
// has variance 1, and so has each entry of W, zeros included.
type Problem struct {
	N       int     // length of x, at most 2³¹−1
	K       int     // its non-zero entries, from 1 to N−1
	Min     float64 // their least magnitude, from 1e-3 to 1e6
	Density float64 // γ, the share of W that is not zero, from 1e-9 to 1
}

// Bounds are numbers of measurements that every decoder must exceed to find the
// support reliably, however long it computes (Wang, Wainwright and Ramchandran
// 2008, Theorems 1 and 2). Each is the information needed over the information
// in one measurement, in natural logarithms. With x the least magnitude:
//
//	F1 = (log C(N,K) − 1)  / ½·log(1 + K·x²·(1 − K/N))
//	F2 = (log(N−K+1) − 1)  / ½·log(1 + x²·(1 − 1/(N−K+1)))
//	G1 = (log C(N,K) − 1)  / I(K)
//	G2 = (log(N−K+1) − 1)  / I(1)
//
// I(k) = h(ψ) − ½·log(2πe), where h is the differential entropy and
// ψ = Σₗ Binomial(l; k, γ)·Normal(0, 1 + l·x²/γ) is the law of one measurement.
// A bound that would be negative is zero.
type Bounds struct {
	F1, F2 float64 // for any ensemble of independent entries
	G1, G2 float64 // for the γ-sparsified Gaussian ensemble
	Dense  float64 // max(F1, F2, K−1)
	Sparse float64 // max(G1, G2, K−1)
}

// Bounds returns the necessary numbers of measurements, or an error if a field
// of p is out of range.
func (p Problem) Bounds() (Bounds, error) {
	if err := p.check(); err != nil {
		return Bounds{}, err
	}
	n, k, power := float64(p.N), float64(p.K), p.Min*p.Min
	wholeSupport := max(logChoose(n, k)-1, 0)
	lastEntry := max(math.Log(n-k+1)-1, 0)
	b := Bounds{
		F1: 2 * wholeSupport / math.Log1p(k*power*(1-k/n)),
		F2: 2 * lastEntry / math.Log1p(power*(1-1/(n-k+1))),
		G1: wholeSupport / measurement(k, power, p.Density).information(),
		G2: lastEntry / measurement(1, power, p.Density).information(),
	}
	b.Dense, b.Sparse = max(b.F1, b.F2, k-1), max(b.G1, b.G2, k-1)
	return b, nil
}

func (p Problem) check() error {
	switch {
	case p.K < 1 || p.K >= p.N || p.N > math.MaxInt32:
		return fmt.Errorf("sparse: K = %d and N = %d, want 0 < K < N < 2³¹", p.K, p.N)
	case !(p.Min >= 1e-3 && p.Min <= 1e6):
		return fmt.Errorf("sparse: least magnitude %v is outside [1e-3, 1e6]", p.Min)
	case p.Density > 0 && p.Density < 1e-9:
		return fmt.Errorf("sparse: density %v is below 1e-9", p.Density)
	}
	return checkDensity(p.Density)
}

func logChoose(n, k float64) float64 {
	logFactorial := func(x float64) float64 { y, _ := math.Lgamma(x + 1); return y }
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// A mixture of centred Gaussians, by ascending variance. Its weights sum to 1.
type mixture []struct{ weight, variance float64 }

// measurement returns ψ: a row of W meets l of the k entries of the support.
func measurement(k, power, density float64) mixture {
	if density == 1 {
		return mixture{{1, 1 + k*power}}
	}
	// Beyond this reach from its mean, the binomial's mass is below rounding.
	mean := k * density
	reach := 9*math.Sqrt(mean*(1-density)) + 30
	var psi mixture
	total := 0.0
	for l := max(0, math.Floor(mean-reach)); l <= min(k, mean+reach); l++ {
		weight := math.Exp(logChoose(k, l) + l*math.Log(density) + (k-l)*math.Log1p(-density))
		psi = append(psi, mixture{{weight, 1 + l*power/density}}...)
		total += weight
	}
	for i := range psi {
		psi[i].weight /= total
	}
	return psi
}

// information returns the entropy of ψ less that of the noise. The widths of
// the components can differ by many orders, so it integrates over t = asinh(y),
// in which all are smooth and the trapezoidal rule converges geometrically.
func (psi mixture) information() float64 {
	const step = 1.0 / 32
	end := math.Asinh(12 * math.Sqrt(psi[len(psi)-1].variance))
	sum := 0.0
	for t := step / 2; t < end; t += step {
		sum += (psi.entropyDensity(math.Sinh(t)) - mixture{{1, 1}}.entropyDensity(math.Sinh(t))) * math.Cosh(t)
	}
	return 2 * step * sum // ψ is even
}

// entropyDensity returns −ψ(y)·log ψ(y).
func (psi mixture) entropyDensity(y float64) float64 {
	p := 0.0
	for _, c := range psi {
		p += c.weight * math.Exp(-y*y/(2*c.variance)) / math.Sqrt(2*math.Pi*c.variance)
	}
	if p == 0 {
		return 0
	}
	return -p * math.Log(p)
}
