// Reads faultline's orders, and writes records in the format of src/runners/probe.h.
//
// While tests run, all that the process prints goes to a file beside the records, and from there on to `go test`.
// That tells each test's output apart, and keeps the last words of a process that dies.
package testing

import (
	"os"
	"strings"
	"syscall"
)

var faultlineEscaper = strings.NewReplacer("\\", `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\x00", `\\0`)

// faultline keeps less than this of a test's output.
const faultlineMostOutput = 1 << 16

type faultlineSpool struct {
	records  *os.File
	pending  []byte
	printed  *os.File
	offset   int64  // how much of `printed` has been passed on
	original [2]int // standard output and error, as they were
}

// An absent file has no records.
func faultlineRead(path string) (records [][]string) {
	unescaper := strings.NewReplacer(`\\`, "\\", `\t`, "\t", `\n`, "\n", `\r`, "\r")
	text, _ := os.ReadFile(path)
	for _, line := range strings.Split(string(text), "\n") {
		fields := strings.Split(line, "\t")
		for i := range fields {
			fields[i] = unescaper.Replace(fields[i])
		}
		if line != "" {
			records = append(records, fields)
		}
	}
	return records
}

func (spool *faultlineSpool) open(stem string) (err error) {
	if spool.records, err = os.Create(stem + ".probe"); err != nil {
		return err
	}
	if spool.printed, err = os.OpenFile(stem+".printed", os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return err
	}
	for i := range spool.original {
		spool.original[i], _ = syscall.Dup(1 + i)
		syscall.CloseOnExec(spool.original[i])
		syscall.Dup3(int(spool.printed.Fd()), 1+i, 0)
	}
	return nil
}

func (spool *faultlineSpool) restoreOutput() {
	spool.takeOutput()
	for i, original := range spool.original {
		syscall.Dup3(original, 1+i, 0)
	}
}

// Returns the start of what has been printed since the last call.
func (spool *faultlineSpool) takeOutput() (text string) {
	var buffer [4096]byte
	for {
		length, _ := syscall.Pread(int(spool.printed.Fd()), buffer[:], spool.offset)
		if length <= 0 {
			return text
		}
		spool.offset += int64(length)
		syscall.Write(spool.original[0], buffer[:length])
		if len(text) < faultlineMostOutput {
			text += string(buffer[:length])
		}
	}
}

func (spool *faultlineSpool) write(kind string, fields ...string) {
	spool.pending = append(spool.pending, kind...)
	for _, field := range fields {
		spool.pending = append(append(spool.pending, '\t'), faultlineEscaper.Replace(field)...)
	}
	spool.pending = append(spool.pending, '\n')
}

// If the records cannot be written, the process ends: a run with tests missing would mislead.
func (spool *faultlineSpool) flush() {
	_, err := spool.records.Write(spool.pending)
	faultlineCheck(err)
	spool.pending = spool.pending[:0]
}

func faultlineCheck(err error) {
	if err != nil {
		println("faultline: cannot record the tests:", err.Error())
		syscall.Exit(2)
	}
}
