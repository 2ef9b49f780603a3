package data

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The words of a file's name say which part it belongs to, and whether it holds samples or labels.
var (
	trainWords  = []string{"train", "training"}
	testWords   = []string{"test", "testing", "t10k"}
	validWords  = []string{"val", "valid", "validation"}
	sampleWords = []string{"x", "images", "data", "features", "samples", "inputs", "arr0"}
	labelWords  = []string{"y", "labels", "label", "targets", "target", "arr1"}
	formatWords = []string{"gz", "npy", "ubyte", "idx", "idx1", "idx2", "idx3", "idx4"}

	word       = regexp.MustCompile(`[\pL\pN]+`)
	wordBreaks = strings.NewReplacer("arr_", "arr", "training", " training ", "train", " train ",
		"testx", "test x", "testy", "test y", "xtest", "x test", "ytest", "y test")
)

// words returns the distinct words of a file's name, sorted, apart from the given ones.
func words(f file, except ...[]string) []string {
	list := word.FindAllString(wordBreaks.Replace(strings.ToLower(f.name)), -1)
	list = slices.DeleteFunc(list, func(w string) bool { return slices.Contains(slices.Concat(except...), w) })
	slices.Sort(list)
	return slices.Compact(list)
}

// has reports whether one of the words is in the last element of the name of f.
func has(f file, wanted []string) bool {
	f.name = path.Base(f.name)
	return len(words(f, wanted)) < len(words(f))
}

// distinct drops second copies, such as a .gz beside what it unpacks to.
func distinct(files []file) []file {
	seen := map[string]bool{}
	files = slices.SortedFunc(slices.Values(files), func(a, b file) int { return strings.Compare(a.name, b.name) })
	return slices.DeleteFunc(files, func(f file) bool {
		name := strings.TrimSuffix(f.name, ".gz")
		if dir := path.Dir(name); path.Base(dir) == path.Base(name) { // unpacked into a folder of its own
			name = dir
		}
		key := strings.Replace(name, ".idx", "-idx", 1)
		defer func() { seen[key] = true }()
		return seen[key]
	})
}

// pair finds the labels of x: the array whose name differs only in saying so.
func pair(x file, arrays []file) arrayPart {
	stem := func(f file) []string { return words(f, sampleWords, labelWords, formatWords) }
	for _, y := range arrays {
		if !has(x, labelWords) && has(y, labelWords) && slices.Equal(stem(x), stem(y)) {
			return arrayPart{x, &y}
		}
	}
	return arrayPart{x: x}
}

// role says which part a file belongs to, by the last word of its name that tells.
func role(f file) string {
	for _, element := range slices.Backward(strings.Split(f.name, "/")) {
		for _, role := range [][]string{testWords, validWords, trainWords} {
			if has(file{name: element}, role) {
				return role[0]
			}
		}
	}
	return ""
}

// divide groups files by role and makes a part of each group.
func divide(files []file, build func(group []file) (part, error)) (parts, error) {
	groups := map[string][]file{}
	for _, f := range files {
		groups[role(f)] = append(groups[role(f)], f)
	}
	return assemble(groups, build)
}

// assemble takes the two best groups, by role, as training and test data.
func assemble(groups map[string][]file, build func(group []file) (part, error)) (p parts, err error) {
	take := func(roles ...string) part {
		for _, role := range roles {
			if group := groups[role]; group != nil {
				delete(groups, role)
				if role == "val" && p.train != nil {
					p.notes = append(p.notes, "the validation data serves as the test part")
				}
				built, buildErr := build(group)
				err = cmp.Or(err, buildErr)
				return built
			}
		}
		return nil
	}
	p.train = take("train", "", "test", "val")
	p.test = take("test", "val")
	if unused := slices.Concat(groups[""], groups["val"]); len(unused) > 0 {
		p.notes = append(p.notes, "not read: "+names(unused))
	}
	return p, err
}

func single(group []file) error {
	if len(group) > 1 {
		return fmt.Errorf("it holds several data files, %s: name one of them", names(group))
	}
	return nil
}

func names(files []file) string {
	list := make([]string, len(files))
	for i, f := range files {
		list[i] = f.name
	}
	return brief(list)
}

// brief lists a few names, and counts the rest.
func brief(list []string) string {
	const shown = 6
	if len(list) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(list[:shown], ", "), len(list)-shown)
	}
	return strings.Join(list, ", ")
}

// count returns "1 row" or "2 rows".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
