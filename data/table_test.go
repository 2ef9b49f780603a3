package data

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// lines returns n lines of a format whose operands are i, i%2 and i/4.
func lines(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "%.0[1]s"+format+"\n", "", i, i%2, float64(i)/4)
	}
	return b.String()
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"Kaggle":           "label,a,b\ncat,1.5,2\ndog,-3,4000\n",
		"UCI":              "1.5,2,cat\n-3,4000,dog",
		"pandas":           ",a,b,kind\n0,1.5,2,cat\n1,-3,4000,dog\n",
		"pandas twice":     ",Unnamed: 0,a,b,kind\n0,0,1.5,2,cat\n1,1,-3,4000,dog\n",
		"R write.csv":      "\"\",\"a\",\"b\",\"kind\"\n\"1\",1.5,2,\"cat\"\n\"2\",-3,4000,\"dog\"\n",
		"R write.table":    "\"a\" \"b\" \"kind\"\n\"1\" 1.5 2 \"cat\"\n\"2\" -3 4000 \"dog\"\n",
		"savetxt":          "# a b kind\n1.5e+00 2.0e+00 cat\n-3.0e+00 4.0e+03 dog\n",
		"decimal commas":   "a;b;kind\n1,5;2;cat\n-3;4.000;dog\n",
		"the same, bare":   "1,5;2,0;cat\n-3,0;4000,0000000000000000;dog\n",
		"tabs":             "a, in cm\tb\tkind\n1.5\t2\tcat\n-3\t4000\tdog\n",
		"Windows":          "\ufefflabel,a,b\r\n\r\ncat,1.5,2\r\n,,\r\ndog,-3,4000\r\n \r\n",
		"Mac":              "a,b,kind\r1.5,2,cat\r-3,4000,dog\r",
		"title":            "Pets, 2024\n\na,b,kind\n1.5,2,cat\n-3,4000,dog\n",
		"padded title":     "Pets;;\nSaved:;today;\na;b;kind\n1,5;2;cat\n-3;4000;dog\n",
		"title, no header": "Pets,,\n1.5,2,cat\n-3,4000,dog\n",
		"trailing commas":  "a,b,kind\n1.5,2,cat,\n-3,4000,dog,\n",
		"spaces":           "a, \"b\nc\", kind\n 1.5 , 2, \"cat\"\n-3, 4000, dog \n",
		"formats":          "a,b,kind\n150%,$2.00,cat\n−3,\"4,000\",dog\n",
		"ID":               "PetId,a,b,kind,remark\n17,1.5,2,cat,\n4,-3,4000,dog,\n",
		"gzip":             gz("1.5,2,cat\n-3,4000,dog"),
	} {
		t.Run(name, func(t *testing.T) {
			o := Options{Label: map[string]string{"ID": "Kind"}[name]}
			s, _ := open(t, o, save(t, "t.csv", text))
			expect(t, show(s), "[1.5 2]cat [-3 4000]dog")
			again, err := streamed(t, model(t, s), text)
			must(t, err)
			expect(t, again, show(s))
		})
	}
}

func TestTableRules(t *testing.T) {
	for _, c := range []struct{ name, label, text, want, note string }{
		{"label by position", "1", "cat,1\ndog,2\n", "[1]cat [2]dog", "labels in column 1"},
		{"label by name", "pet", "pet,a\n猫,1\nсобака,2\n", "[1]猫 [2]собака", `column 1 ("pet")`},
		{"y beside x", "", "x,y,kind\n1,2,a\n3,4,b\n", "[1 2]a [3 4]b", `"kind"`},
		{"missing", "", "a,label\n1,x\nNA,x\n?,y\n,y\n4,y\n", "[1]x [2.5]x [2.5]y [2.5]y [4]y", "3 missing cells"},
		{"no label", "", "a,label\n1,x\n100,\n,y\n7,NA\n", "[1]x [1]y", "2 rows left out"},
		{"categories", "", "c,label\nred,x\nblue,y\nred,y\n?,x\n", "[1 0]x [0 1]y [1 0]y [1 0]x", "as categories"},
		{"all words", "", "low,red,x\nlow,red,y\nhigh,red,x\n", "[1 0 1]x [1 0 1]y [0 1 1]x", "without a header"},
		{"lookalikes", "", "a,label\n1,Cat\n2,cat\n", "[1]Cat [2]cat", "look alike"},
		{"numbered header", "", "0,1,2,3\n.5,1,2,7\n.2,4,4,8\n", "[0.5 1 2]7 [0.2 4 4]8", `"3"`},
		{"years", "", "2001,2002,2003,2004,2005,2006,kind\n1,1,1,1,1,1,a\n2,2,2,2,2,2,b\n", "[1 1 1 1 1 1]a [2 2 2 2 2 2]b", `"kind"`},
		{"counting rows", "", "0,1,2,a\n3,4,5,b\n", "[0 1 2]a [3 4 5]b", "without a header"},
		{"names", "", "name,a,label\n" + lines(30, "pet %[2]d,5,%[3]d"), strings.Repeat("[5]0 [5]1 ", 15), `column 1 ("name") is text`},
		{"row numbers", "", lines(30, "%[2]d,5,%[3]d"), strings.Repeat("[5]0 [5]1 ", 15), "column 1 numbers the rows"},
		{"codes", "", "doors,label\n" + lines(5, "2,a\n4,a\nmore,b"), strings.Repeat("[1 0 0]a [0 1 0]a [0 0 1]b ", 5), "as categories"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, _ := open(t, Options{Label: c.label}, save(t, "t.csv", c.text))
			expect(t, show(s), strings.TrimSpace(c.want))
			expectWords(t, s.Notes(), c.note)
		})
	}
}

func TestBadText(t *testing.T) {
	long := "a,b,label\n" + lines(100_000, "%[4]v,\"%[3]d\n\",%[3]d") // many chunks, and two lines a row
	for _, c := range []struct{ label, text, want string }{
		{"", "a,b,label\n1,2,x\n3,oops,y\n5,6,x\n", `line 3, column 2 ("b"): "oops" is not a number`},
		{"", "1,oops,3,x\n1,2,3,y\n5,6,7,x\n", `line 1, column 2: "oops"`},
		{"", "a,label\n" + lines(9, "%[4]v,x\n1,y\nn.d.,y"), `line 4, column 1 ("a"): "n.d."`},
		{"", long + "oops,1,1\n", `line 200002, column 1 ("a"): "oops"`},
		{"", "a,label\n1e39,x\n1,y\n", "too large"},
		{"", "a\tlabel\n1,234\tx\n5\ty\n", "thousands separator"},
		{"", "a,b,label\n1,2,x\n3,4,y\n5,6", "line 4 has 2 cells"},
		{"", "a,b,label\n1,2,x\n3,4,y\n5,6,x,7", "line 4 has 4 cells"},
		{"", "a,label\n1,x\n2,\"y\n3,x\n", "line 3: extraneous or missing \""},
		{"", "a,label\n1,x\n2,caf\xe9\n", "line 3 is not UTF-8"},
		{"", "\xff\xfea\x00,\x00b\x00", "line 1 is not UTF-8"},
		{"", "a,price\n" + lines(30, "%[3]d,%[4]v"), "with -label"},
		{"", lines(30, "%[3]d,7,0"), "with -label"},
		{"", "a,age\n" + strings.Repeat(lines(15, "%[3]d,2%[2]d"), 9), "with -label"},
		{"", strings.Repeat(",", maxFeatures), "limit of 4194304 columns"},
		{"kind", "a,b\n1,x\n", `no label column "kind"`},
		{"2", lines(maxClasses+1, "%[3]d,%[2]d"), "limit on classes"},
		{"", "a,label\n", "no samples"},
		{"", "", "no samples"},
		{"", strings.Repeat("1", 2*maxLine+1), "over the limit"},
		{"", "1 1:1\n2 1:x\n", `line 2: "1:x"`},
		{"", "1 2:1 2:1\n", "must rise"},
		{"", "1 99999999:1\n", "over the limit"},
		{"", "1,2 1:1\n", "several labels"},
		{"", "1 1:1\n1:2\n", "sample 2 has no label"},
	} {
		if testing.Short() && len(c.text) > maxLine {
			continue
		}
		_, _, err := Options{Label: c.label}.Open(t.Context(), save(t, "t.csv", c.text))
		expectWords(t, err, "t.csv", c.want)
	}
}

func TestTextAtPrediction(t *testing.T) {
	const table, arrays = "id,a,c,kind\n1,1,red,x\n2,3,blue,y\n3,5,red,x\n", ""
	for _, c := range []struct{ train, text, want string }{
		{table, "kind,c,a\ny,blue,7\n,red,8\n", "[7 0 1]y [8 1 0]"},
		{table, "C,extra,A\nblue,!,7\n", "[7 0 1]"},
		{table, "a,c\n,green\n1,\n", "[3 0 0] [1 1 0]"},
		{table, "7,blue", "[7 0 1]"},
		{table, "9,7,blue,y", "[7 0 1]y"},
		{table, "9,7,blue", "cannot match"}, // without the ID, or without the label?
		{table, "a,kind\n1,x\n", `the model needs: "c"`},
		{table, "a,c\nseven,red\n", `line 2, column 1 ("a")`},
		{"400,500,label\n1,2,x\n3,4,y\n", "500,400\n7,8\n", "[8 7]"},
		{"a;b;label\n1,5;2;x\n3;4;y\n", "a;b\n1.234;1,234\n", "[1234 1.234]"},
		{"a,A,label\n1,p,x\n3,p,y\n", "a,b\n1,2\n", `the model needs: "A"`},
		{"a,a,a.1,label\n1,2,3,x\n3,2,1,y\n", "a,a,a.1\n4,5,6\n", "[4 5 6]"},
		{"1,2,x\n3,4,y\n", "p,q\n5,6\n", "[5 6]"},
		{"1,x\n3,y\n", "5\n6\n", "[5] [6]"},
		{"1 3:1\n", "1 2:1\n", "[0 1 0]1"},
		{"1 3:1\n", "# comment\n2\nqid:1 1:4 9:1 # comment\n", "[0 0 0]2 [4 0 0]"},
		{"1 0:1 1:1\n", "1 1:5\n", "[0 5]1"},
		{arrays, "label,p,q\n1,5,6\n", "[5 6]1"},
		{arrays, "1,5,6\n", "-label"},
		{arrays, "5,\n5,6\n", "line 1 has a missing cell"},
		{arrays, "1 3:1\n", "outside the model's features"},
		{arrays, npy("|u1", "1, 3", "abc"), "3 features"},
	} {
		o := Options{Schema: &Schema{Features: 2}}
		if c.train != arrays {
			s, _ := open(t, Options{}, save(t, "t", c.train))
			o = model(t, s)
		}
		if got, err := streamed(t, o, c.text); c.want[0] == '[' {
			expect(t, fmt.Sprint(got, err), c.want+"<nil>")
		} else {
			expectWords(t, err, "input", c.want)
		}
	}
}

func TestStreamKeepsOrderAndReadsLittle(t *testing.T) {
	s, _ := open(t, Options{}, save(t, "t", "a,c,label\n1,red,x\n3,red,y\n"))
	const n = 200_000
	text := "a,c\n" + lines(n, "%[2]d,new") + "?,red\n"
	var rows, filled, unseen int
	for b, err := range model(t, s).StreamFrom(t.Context(), "input", strings.NewReader(text)) {
		must(t, err)
		if b.X.At(0, 0) != float32(rows) {
			t.Fatalf("row %d holds %v", rows, b.X.Row(0))
		}
		rows, filled, unseen = rows+b.X.Rows(), filled+b.Filled, unseen+b.Unseen
	}
	expect(t, []int{rows, filled, unseen}, fmt.Sprint([]int{n + 1, 1, n}))

	for _, err := range model(t, s).StreamFrom(t.Context(), "input", endless("1.0000000000000000000000000,red\n")) {
		must(t, err)
		break
	}
}

// endless repeats a line whose length divides the size of every read.
type endless string

func (line endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(line), max(1, len(p)/len(line)))), nil
}

func TestSplitLearnsFromRestAlone(t *testing.T) {
	path := save(t, "t.csv", "a,c,label\n"+lines(10, "%[2]d,word%[2]d,%[3]d\n,word0,%[3]d"))
	all, _ := open(t, Options{}, path)
	rest, held := all.Split(0.5, 1)
	var sum, n float32
	words := map[int32]bool{}
	for _, row := range rest.rows {
		if words[row/2*(1-row%2)] = true; row%2 == 0 {
			sum, n = sum+float32(row/2), n+1
		}
	}
	columns := rest.Schema().Columns
	if columns[0].Fill != sum/n || len(columns[1].Categories) != len(words) || rest.Features() >= all.Features() {
		t.Errorf("columns %v, want fill %v and %d categories", columns, sum/n, len(words))
	}
	again, _ := open(t, model(t, rest), path)
	_, heldAgain := again.Split(0.5, 1)
	expect(t, again.Fingerprint(), all.Fingerprint())
	expect(t, show(heldAgain), show(held))
}

func TestSetsKeepOneEncoding(t *testing.T) {
	text := "a,c,label\n" + lines(10, "%[2]d,word%[2]d,%[3]d\n,word0,%[3]d")
	train, test := open(t, Options{}, tree{"train.csv": text, "test.csv": text}.write(t))
	rest, _ := train.Split(0.5, 1)
	expect(t, rest.Schema(), fmt.Sprint(test.Schema()))

	all, _ := open(t, Options{}, save(t, "t.csv", text))
	rest, held := all.Split(0.2, 1)
	rest, _ = rest.Split(0.5, 1)
	expect(t, rest.Schema(), fmt.Sprint(held.Schema()))
}

func TestConform(t *testing.T) {
	read := func(text string) *Set {
		s, _ := open(t, Options{}, save(t, "t.csv", text))
		return s
	}
	schema := read("a,c,label\n1,red,x\n3,red,y\n5,blue,y\n").Schema()
	s, err := read("c,a,label\nblue,,y\nblue,9,y\nred,9,y\n").Conform(schema)
	must(t, err)
	expect(t, fmt.Sprint(show(s), s.Label(0)), "[3 0 1]y [9 0 1]y [9 1 0]y1")
	_, err = read("a,c,label\n1,2,x\n").Conform(schema)
	expectWords(t, err, `column 2 "c"`)
	_, err = numbered(t, []int{1}).Conform(schema)
	expectWords(t, err, "the model takes 3")
}

func TestCategoriesAreCapped(t *testing.T) {
	s, _ := open(t, Options{}, save(t, "t.csv", "c,label\n"+strings.Repeat(lines(150, "w%[2]d,%[3]d"), 3)))
	expect(t, s.Features(), "100")
	expectWords(t, s.Notes(), "150 cells in a rare")
}

func TestPlainNumbersRoundAsStrconvDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		cell := strconv.FormatFloat(rng.NormFloat64()*float64(rng.IntN(1<<rng.IntN(30)+1)), 'f', rng.IntN(16), 64)
		want, _ := strconv.ParseFloat(cell, 64)
		point, err1 := decimalMark(".").number(cell)
		comma, err2 := decimalMark(",").number(strings.Replace(cell, ".", ",", 1))
		if err := cmp.Or(err1, err2); err != nil || point != float32(want) || comma != point {
			t.Fatalf("%s read as %v and %v: %v", cell, point, comma, err)
		}
	}
}
