module github.com/cstp/cstp

go 1.24
