# SPDX-License-Identifier: GPL-2.0
# The command and its libFuzzer targets, with sanitizers. For a long run:
#   make -C tests/tool/fuzz && build/fuzz/fuzz-topofile -close_fd_mask=1 CORPUS_DIRECTORY
TOOL := ../../../tools/ibfabric
O := $(abspath ../../../build/fuzz)
FLAGS := -O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all
LIBS := libmnl smartcols json-c sqlite3 libibmad libibumad
LINK := $(shell pkg-config --cflags --libs $(LIBS)) -lcsv
OBJS := $(patsubst $(TOOL)/%.c,$(O)/%.o,$(wildcard $(TOOL)/*/*.c))

.PHONY: all tool replay
all: $(patsubst %.c,$(O)/fuzz-%,$(wildcard *.c))

tool:
	mkdir -p $(O)
	$(MAKE) -C $(TOOL) O=$(O) CC=clang CFLAGS="$(FLAGS) -fsanitize=fuzzer-no-link"

$(O)/ibfabric: tool ;

# The command with stand-ins for the module and umad. Renamed into place, as it may be running.
replay: tool
	clang $(FLAGS) -fsanitize=fuzzer-no-link -D_GNU_SOURCE -I$(TOOL) -I../../../include/uapi \
		-o $(O)/replay.$$$$ -Wl,--wrap=clock_gettime ../replay.c ../umad.c $(O)/main.o \
		$(filter-out %/source/netlink.o,$(OBJS)) \
		$(LINK) && mv $(O)/replay.$$$$ $(O)/replay

$(O)/fuzz-%: %.c fuzz.h $(O)/ibfabric
	clang $(FLAGS) -fsanitize=fuzzer -D_GNU_SOURCE -I$(TOOL) -I../../../include/uapi -o $@ $< \
		$(OBJS) $(LINK)
