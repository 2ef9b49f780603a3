package net

import (
	"cmp"
	"fmt"

	"github.com/cstp/cstp/net/internal/memory"
)

// checkMemory refuses a run that needs more bytes than there are.
func (c *Config) checkMemory(needed float64) error {
	if limit := float64(cmp.Or(c.MaxMemory, memory.Total())); needed > limit {
		return fmt.Errorf("training needs about %.2f GB of memory beside the data, and there is %.2f GB: use a narrower network or fewer samples",
			needed/1e9, limit/1e9)
	}
	return nil
}

// memoryNeeded estimates the peak bytes of a run, beside the data.
func (t *trainer) memoryNeeded() float64 {
	samples, rows := float64(min(t.set.Len(), dictionarySamples)), float64(max(blockRows, 5*t.Batch))
	if t.Recipe == RecipePaper {
		samples = float64(t.set.Len())
	}
	learned := t.Dictionary == DictionaryLearned
	pursuit := t.Recovery != RecoverySupport && t.Recovery != RecoveryTranspose
	var kept, passing float64 // floats for the whole run, and for the hungriest step
	n := float64(t.set.Features())
	kept = (rows+128)*n + 2*float64(len(t.Layers)+1)*float64(t.Batch)*float64(t.Batch)
	for l, width := range t.Layers {
		m := float64(width)
		kept += rows*m + m*n*min(1, 8*t.Density[l]) // a sparse W has indices, and its products make copies
		if t.Density[l] == 1 {
			passing = max(passing, 3*m*n)
		}
		if learned {
			kept += m * m
			passing = max(passing, 5*m*m+2*m*n)
		}
		if pursuit && l > 0 {
			passing = max(passing, 2*n*n+3*m*n)
		}
		if t.Recipe == RecipePaper {
			kept += 2 * m * n
			passing = max(passing, 5*n*n+6*m*n+6*m*m)
			if l > 0 {
				kept += 2 * samples * float64(t.atoms(int(n)))
			}
		}
		n = m
	}
	kept += (n + rows) * float64(len(t.set.Classes()))
	if learned || t.Recipe == RecipePaper {
		kept += samples * float64(t.tableWidth())
	}
	return 4 * (kept + passing)
}

// hiddenWeights counts the entries of the hidden layers' W, taken as dense, for n features.
func (c *Config) hiddenWeights(n int) (count float64) {
	for _, m := range c.Layers {
		count, n = count+float64(m)*float64(n), m
	}
	return count
}

// tableWidth is the widest row that trainer.activations is asked for: the input
// of a dictionary, or of the classifier.
func (t *trainer) tableWidth() int {
	n, widest := t.set.Features(), 0
	for _, m := range t.Layers {
		n, widest = m, max(widest, min(m, n))
	}
	return max(widest, n)
}
