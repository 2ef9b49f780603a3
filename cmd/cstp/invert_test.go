package main

import (
	"bufio"
	"context"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// writeBars writes bars.csv: 8×8 images of a bar, whose class is its row.
func writeBars(t *testing.T) {
	var table strings.Builder
	for i := range 120 {
		for pixel := range 64 {
			level := (i*37 + pixel*pixel) % 31
			if pixel/8 == 2*(i%3)+1 {
				level += 200
			}
			fmt.Fprint(&table, level, ",")
		}
		fmt.Fprintln(&table, []string{"top", "middle", "<b>low</b>"}[i%3])
	}
	writeText(t, "bars.csv", table.String())
}

func checkReport(t *testing.T, line string, texts ...string) {
	t.Helper()
	cstp(t, 0, "report -o report.html "+line)
	page, err := os.ReadFile("report.html")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		if !strings.Contains(string(page), text) {
			t.Errorf("report %s: no %q", line, text)
		}
	}
	for _, fault := range []string{"<b>low", "ZgotmplZ", "NaN%", "<script"} {
		if strings.Contains(string(page), fault) {
			t.Errorf("report %s: it holds %q", line, fault)
		}
	}
}

func TestInvertAndReportOnImages(t *testing.T) {
	t.Chdir(t.TempDir())
	writeBars(t)
	cstp(t, 0, "train bars.csv -shape 8x8 -layers 48,24 -passes 20 -density 0.5 -dictionary dct -o bars.safetensors")
	cstp(t, 0, "invert bars.safetensors bars.csv -samples 3 -o bars.png", "error on 24 samples", "layer 1", "layer 2")
	file, err := os.Open("bars.png")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if size, err := png.DecodeConfig(file); err != nil || size.Height != 4*68+20 {
		t.Errorf("want four rows of tiles, got %+v, %v", size, err)
	}
	checkReport(t, "bars.safetensors bars.csv", "0 mistakes in 24 samples", "50% full", "DCT", "Class target", "&lt;b&gt;low", "Masking noise")

	cstp(t, 2, "invert bars.safetensors bars.csv", "ends in .png")
	cstp(t, 2, "invert bars.safetensors bars.csv -o x.png -samples 0")
	cstp(t, 2, "report bars.safetensors bars.csv -o bars.csv", "ends in .html")
	cstp(t, 1, "report bars.safetensors bars.csv -o missing/report.html", "missing")

	cstp(t, 0, "train bars.csv -shape 8x8 -patches 4 -patch-size 3 -o patch.safetensors")
	cstp(t, 1, "invert patch.safetensors bars.csv -o patch.png", "patch layer cannot be inverted")
	checkReport(t, "patch.safetensors bars.csv", "patch layer cannot be inverted", "4 atoms of 3x3")
}

func TestInvertAndReportOnATableOfManyClasses(t *testing.T) {
	t.Chdir(t.TempDir())
	table := "size,constant,colour,label\n"
	for i := range 240 {
		table += fmt.Sprintf("%d.5,1,%s,c%d\n", i%40+i%3, []string{"red", "blue"}[i%2], i%40)
	}
	writeText(t, "many.csv", table)
	cstp(t, 0, "train many.csv -label label -layers 16 -passes 20 -holdout 0 -o many.safetensors")
	cstp(t, 0, "invert many.safetensors many.csv -o many.png", "error on 120 samples") // the prior has the other half
	checkReport(t, "many.safetensors many.csv", "in 240 samples", "colour = red", "only the commonest errors")
}

func TestPlayServesUntilInterrupted(t *testing.T) {
	inTableFolder(t)
	cstp(t, 0, "train table.csv -layers 16 -passes 20 -o table.safetensors")
	cstp(t, 2, "play -port 70000")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"play", "table.safetensors"}, nil, stdout, io.Discard)
		stdout.Close()
	}()
	url, _ := bufio.NewReader(printed).ReadString('\n')
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("it printed %q", url)
	}
	response, err := http.Post(strings.TrimSpace(url)+"model", "application/json", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if about, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(about), "random numbers") {
		t.Errorf("got %.200s, %v", about, err)
	}
	if interrupt(); <-status != 0 {
		t.Error("Ctrl-C is the normal way to stop, and no failure")
	}
}
