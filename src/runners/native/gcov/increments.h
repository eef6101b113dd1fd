/* Finds the instructions that bump counters in a module's machine code. It knows those of x86-64, and finds
 * none on other processors, where their users do without. */
#pragma once

#include "runners/native/gcov/elf_file.h"

/* Made by agents/c/counters.ld. */
#define COUNTER_SECTION ".faultline"

/* An increment is `lock addq $1, counter(%rip)`. A segment prefix in place of `lock` does nothing. */
enum { LOCK_PREFIX = 0xf0, IDLE_PREFIX = 0x3e };

typedef struct {
    uint64_t address;
    uint64_t position; /* of its prefix in the file */
    uint64_t counter;  /* the offset of its counter in a slice */
    uint8_t prefix;
} Increment;

/* The Increments from address `start` up to `end`, in order. */
GArray *increments_find(Elf *file, uint64_t start, uint64_t end);
