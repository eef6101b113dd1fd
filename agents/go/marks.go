// The probe is compiled into Go's own package `testing`, through an overlay (src/runners/go/overlay.h).
//
// This file keeps the marks that the project's statements set. Each source file has an array of its own, so that
// an edit recompiles no other. At start-up the arrays move into one mapped file, which outlives any crash.
package testing

import (
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

// One file's part of the mapped file.
type faultlineRange struct {
	start, end int
	isTest     bool
}

type faultlineMarks struct {
	memory  []byte
	planned map[string]faultlineRange // by the key of each file of the project
	linked  []faultlineRange
}

// A set of marks, as a list that may repeat them.
type faultlineHits []int32

// FaultlineMove is called as each file is initialised, with the address of its pointer to its marks.
//
//go:norace
func FaultlineMove(key string, pointer interface{}) bool {
	if faultline == nil {
		return false
	}
	marks := &faultline.marks
	if place, ok := marks.planned[key]; ok && place.end <= len(marks.memory) {
		delete(marks.planned, key) // it may be handed over twice
		target := (*unsafe.Pointer)((*[2]unsafe.Pointer)(unsafe.Pointer(&pointer))[1])
		copy(marks.memory[place.start:place.end], (*[1 << 30]byte)(*target)[:place.end-place.start])
		*target = unsafe.Pointer(&marks.memory[place.start])
		marks.linked = append(marks.linked, place)
	}
	return true
}

func (marks *faultlineMarks) plan(key, start, end string, isTest bool) {
	place := faultlineRange{isTest: isTest}
	place.start, _ = strconv.Atoi(start)
	place.end, _ = strconv.Atoi(end)
	marks.planned[key] = place
}

func (marks *faultlineMarks) open(path string) error {
	size := 0
	for _, place := range marks.planned {
		if place.end > size {
			size = place.end
		}
	}
	if size == 0 {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err = file.Truncate(int64(size)); err == nil {
		marks.memory, err = syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	}
	return err
}

// Returns the marks that have been set since the last call, and whether any lies outside the tests' files.
// A file's range is a whole number of words, most of which are zero.
//
//go:norace
func (marks *faultlineMarks) take() (hits faultlineHits, inSource bool) {
	for _, place := range marks.linked {
		for word := place.start; word < place.end; word += 8 {
			if *(*uint64)(unsafe.Pointer(&marks.memory[word])) == 0 {
				continue
			}
			inSource = inSource || !place.isTest
			for id := word; id < word+8; id++ {
				if marks.memory[id] != 0 {
					marks.memory[id] = 0
					hits = append(hits, int32(id))
				}
			}
		}
	}
	return hits, inSource
}

func (hits faultlineHits) String() string {
	text := make([]byte, 0, 6*len(hits))
	for _, id := range hits {
		text = append(strconv.AppendInt(text, int64(id), 10), ' ')
	}
	return string(text)
}
