// Package par is the one parallel loop under every routine of the engine. It is
// exported so that sibling packages reach it, and may change between releases.
//
// The caller takes part in its own loop, and up to GOMAXPROCS−1 helpers join it.
// One loop at a time is open to helpers, so a nested loop runs inline until the
// outer one has handed out its last index. A panic in any iteration reaches the
// caller.
//
// Iterations run in no fixed order. To get the same bits from any number of
// workers, let each iteration write its own result and combine those by index,
// as [Sum] does.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long an idle worker polls before it sleeps. Waking a thread
// takes tens of microseconds, as long as a whole small product.
const patience = 200 * time.Microsecond

var (
	open    atomic.Pointer[loop] // the loop that helpers may join
	helpers atomic.Int64         // goroutines that are working or polling
)

type loop struct {
	body     func(i int)
	n        int64
	next     atomic.Int64
	finished atomic.Int64
	done     sync.WaitGroup
	rethrow  atomic.Pointer[func()] // repeats the first panic
}

// Workers returns the number of goroutines that a loop may run on.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For calls body(i) for each i in [0, n) and returns when all calls have.
func For(n int, body func(i int)) {
	if n <= 1 || Workers() == 1 {
		for i := range n {
			body(i)
		}
		return
	}
	l := &loop{body: body, n: int64(n)}
	l.done.Add(1)
	for more := true; more; more = l.step() {
		if open.Load() == nil && l.next.Load() < l.n-1 && open.CompareAndSwap(nil, l) {
			recruit()
		}
	}
	poll(func() bool { return l.finished.Load() == l.n })
	l.done.Wait()
	if rethrow := l.rethrow.Load(); rethrow != nil {
		(*rethrow)()
	}
}

// Ranges cuts [0, n) into pieces of grain indices and calls body on each.
func Ranges(n, grain int, body func(lo, hi int)) {
	grain = max(grain, 1)
	For((n+grain-1)/grain, func(i int) { body(i*grain, min(n, (i+1)*grain)) })
}

// Sum adds up term(i) over [0, n), in index order whatever the number of workers.
func Sum(n int, term func(i int) float64) float64 {
	terms := make([]float64, n)
	For(n, func(i int) { terms[i] = term(i) })
	var sum float64
	for _, t := range terms {
		sum += t
	}
	return sum
}

// Try is For with a body that can fail. It returns the error of the lowest
// failing index, or the context's, and starts no later index once there is one.
func Try(ctx context.Context, n int, body func(i int) error) error {
	var (
		mu     sync.Mutex
		first  error
		failed atomic.Int64
	)
	failed.Store(int64(n))
	For(n, func(i int) {
		if int64(i) > failed.Load() {
			return
		}
		err := ctx.Err()
		if err == nil {
			err = body(i)
		}
		if err != nil {
			mu.Lock()
			defer mu.Unlock()
			if int64(i) < failed.Load() {
				failed.Store(int64(i))
				first = err
			}
		}
	})
	return first
}

// step runs the next iteration, and reports whether there was one.
func (l *loop) step() (ran bool) {
	i := l.next.Add(1) - 1
	if i >= l.n-1 {
		open.CompareAndSwap(l, nil)
	}
	if i >= l.n {
		return false
	}
	defer func() {
		if cause := recover(); cause != nil {
			rethrow := func() { panic(cause) }
			l.rethrow.CompareAndSwap(nil, &rethrow)
		}
		if l.finished.Add(1) == l.n {
			l.done.Done()
		}
		ran = true
	}()
	if l.rethrow.Load() == nil {
		l.body(int(i))
	}
	return true
}

func recruit() {
	limit := int64(Workers() - 1)
	for n := helpers.Load(); n < limit; n = helpers.Load() {
		if helpers.CompareAndSwap(n, n+1) {
			go help()
		}
	}
}

func help() {
	for poll(func() bool { return open.Load() != nil }) {
		if l := open.Load(); l != nil {
			for l.step() {
			}
		}
	}
	helpers.Add(-1)
	if open.Load() != nil { // opened while this helper still counted
		recruit()
	}
}

// poll reports whether ready became true before patience ran out.
func poll(ready func() bool) bool {
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range 4096 {
			if ready() {
				return true
			}
		}
	}
	return false
}
