# SPDX-License-Identifier: GPL-2.0
# The command and its libFuzzer targets, with sanitizers. For a long run:
#   make -C tests/tool/fuzz && build/fuzz/fuzz-topofile -close_fd_mask=1 CORPUS_DIRECTORY
TOOL := ../../../tools/ibfabric
O := $(abspath ../../../build/fuzz)
FLAGS := -O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all
LIBS := libmnl smartcols json-c libibmad libibumad

.PHONY: all tool
all: $(patsubst %.c,$(O)/fuzz-%,$(wildcard *.c))

tool:
	mkdir -p $(O)
	$(MAKE) -C $(TOOL) O=$(O) CC=clang CFLAGS="$(FLAGS) -fsanitize=fuzzer-no-link"

$(O)/ibfabric: tool ;

$(O)/fuzz-%: %.c fuzz.h $(O)/ibfabric
	clang $(FLAGS) -fsanitize=fuzzer -D_GNU_SOURCE -I$(TOOL) -I../../../include/uapi -o $@ $< \
		$(patsubst $(TOOL)/%.c,$(O)/%.o,$(wildcard $(TOOL)/*/*.c)) \
		$(shell pkg-config --cflags --libs $(LIBS))
