package par

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func withWorkers(t *testing.T, n int) {
	old := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

func TestNestedAndConcurrentLoopsVisitEachIndexOnce(t *testing.T) {
	withWorkers(t, 5)
	var callers sync.WaitGroup
	for range 3 {
		callers.Add(1)
		go func() {
			defer callers.Done()
			for n := range 20 {
				visits := make([]int, n*50)
				For(n, func(i int) {
					Ranges(50, 7, func(lo, hi int) {
						for j := lo; j < hi; j++ {
							visits[i*50+j]++
						}
					})
				})
				for i, count := range visits {
					if count != 1 {
						t.Errorf("n = %d: index %d ran %d times", n, i, count)
					}
				}
			}
		}()
	}
	callers.Wait()
}

func TestHelpersJoinAndTheirPanicReachesTheCaller(t *testing.T) {
	withWorkers(t, 3)
	if Workers() == 1 {
		t.Skip("this platform has one thread")
	}
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	var all sync.WaitGroup
	all.Add(3)
	For(3, func(int) {
		all.Done()
		all.Wait() // passes only if three goroutines are here at once
		panic("broken")
	})
}

func TestSumIgnoresTheNumberOfWorkers(t *testing.T) {
	term := func(i int) float64 { return 1 / float64(i+1) }
	var want float64
	for i := range 5000 {
		want += term(i)
	}
	withWorkers(t, 7)
	if got := Sum(5000, term); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTryReturnsTheLowestFailure(t *testing.T) {
	withWorkers(t, 4)
	err := Try(context.Background(), 1000, func(i int) error {
		if i >= 17 {
			return fmt.Errorf("index %d", i)
		}
		return nil
	})
	if err == nil || err.Error() != "index 17" {
		t.Errorf("got %v", err)
	}
}

func TestTryStopsOnCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	var calls atomic.Int64
	err := Try(ctx, 1000, func(int) error {
		calls.Add(1)
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || calls.Load() > int64(Workers()) {
		t.Errorf("got %v after %d calls", err, calls.Load())
	}
}

func ExampleFor() {
	squares := make([]int, 5)
	For(len(squares), func(i int) { squares[i] = i * i })
	fmt.Println(squares)
	// Output: [0 1 4 9 16]
}
