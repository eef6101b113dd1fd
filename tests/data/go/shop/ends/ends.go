package ends

import "os"

func Spin() {
	for turns := 0; turns >= 0; {
		turns |= 1
	}
}

func Quit() {
	os.Exit(3)
}

func Burst() {
	done := make(chan bool)
	go func() {
		var none map[int]int
		none[0] = 1
		close(done)
	}()
	<-done
}
