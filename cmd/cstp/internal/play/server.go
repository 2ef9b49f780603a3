// Package play serves a page on which a student runs a model forward and
// backward, and steps through orthogonal matching pursuit. The page only draws:
// the engine computes every number, a request at a time.
package play

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"
)

//go:embed page
var files embed.FS

// maxRequest is the size of the largest body, in bytes. The longest drawing takes a third of it.
const maxRequest = 1 << 17

// Listen opens a port that only this computer can reach. Port 0 is any that is free.
func Listen(port int) (net.Listener, error) {
	return net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
}

// Serve answers requests until ctx ends.
func (p *Playground) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:        p.handler(listener.Addr().String()),
		ReadTimeout:    10 * time.Second,
		MaxHeaderBytes: 1 << 16, // room for the cookies that other local servers have set
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (p *Playground) handler(address string) http.Handler {
	page, _ := fs.Sub(files, "page") // fails only for a malformed name
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("POST /model", answer(p.describe))
	mux.Handle("POST /run", answer(p.run))
	mux.Handle("POST /pursue", answer(pursue))
	return guard(address, http.MaxBytesHandler(mux, maxRequest))
}

// guard keeps other web sites out. Any page that the user opens can send requests
// to loopback: those carry its Origin, or its Host if it has pointed its own name here.
func guard(address string, next http.Handler) http.Handler {
	address = strings.TrimSuffix(address, ":80") // which browsers leave out
	hosts := []string{address, strings.Replace(address, "127.0.0.1", "localhost", 1)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); !slices.Contains(hosts, r.Host) || origin != "" && origin != "http://"+r.Host {
			http.Error(w, "this server answers only its own page, at http://"+address+"/", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

// answer serves a function whose question and reply travel as JSON.
func answer[Question, Reply any](compute func(context.Context, Question) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var question Question
		var reply Reply
		err := json.NewDecoder(r.Body).Decode(&question)
		if err == nil {
			reply, err = compute(r.Context(), question)
		}
		switch {
		case errors.As(err, new(*http.MaxBytesError)):
			http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		case err != nil:
			http.Error(w, err.Error(), http.StatusBadRequest)
		default:
			w.Header().Set("Content-Type", "application/json")
			json.NewEncoder(w).Encode(reply) // fails only if the page has gone
		}
	}
}
