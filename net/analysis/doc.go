// Package analysis measures networks and the recovery that they rest on.
//
// [Probe] and [Atoms] tell what each layer of a trained model holds, and
// [Reverse] how much of the input is left in it. [Robustness] tells how accuracy
// falls under noise, and [Mistakes] where the model is most wrong. They match a
// set's classes and columns to the model's by name.
//
// A [Puzzle] shows orthogonal matching pursuit at work, an atom at a time.
package analysis
