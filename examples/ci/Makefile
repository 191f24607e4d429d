build/sums.sfc: sums.s lorom.cfg
	mkdir -p build
	ca65 -g sums.s -o build/sums.o
	ld65 -C lorom.cfg build/sums.o -Ln build/sums.labels -o $@
