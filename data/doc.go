// Package data turns files into labelled samples.
//
// [Open] reads CSV and TSV tables, NumPy arrays, LIBSVM text, folders of
// images, IDX and CIFAR-10, and [New] wraps a matrix. Either gives a [Set],
// whose [Schema] records how the file became features. A model keeps that
// schema, so that later files are read the same way.
//
// docs/data.md gives the rules of each format.
package data

// Input past these limits is refused before memory is set aside for it.
const (
	maxRows       = 100_000_000
	maxFiles      = 10_000_000 // in a folder or an archive
	maxFeatures   = 1 << 22
	maxClasses    = 10_000
	maxCategories = 100       // kept for one text column
	maxPixels     = 1 << 27   // in one image file
	maxImageFile  = 1 << 28   // bytes
	maxHeader     = 1 << 16   // bytes in the header of an array
	maxLine       = 1 << 24   // bytes in one row of text
	maxValues     = 1<<31 - 1 // held in memory for one set
	maxUnpacked   = 8 << 30   // bytes in one archive or compressed file
)
