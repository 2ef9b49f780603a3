package kernel

// RotateDot is Rotate(x, y, c, s) followed by Dot(x, next), in one pass and with
// the same bits. next must overlap neither x nor y.
func RotateDot[T Float](x, y, next []T, c, s T) T {
	r := current[T]()
	n := r.whole(len(x))
	return r.rotateDot(x[:n], y[:n], next[:n], c, s) + rotateDot(x[n:], y[n:], next[n:], c, s)
}

func rotateDot[T Float](x, y, next []T, c, s T) T {
	rotate(x, y, c, s)
	return dot(x, next)
}
