PADDING = 16
WORK = 100

program: program.c
	$(CC) -O2 -g -DPADDING=$(PADDING) -DWORK=$(WORK) program.c -o program
