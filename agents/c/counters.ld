/* Gathers a module's counters on pages of their own, over which the probe maps a shared file. */
SECTIONS {
  .faultline (NOLOAD) : ALIGN(CONSTANT(MAXPAGESIZE)) {
    KEEP(*(.bss.faultline_slice))
    *(.bss.__gcov0.* .bss.__llvm_gcov_ctr*)
    . = ALIGN(CONSTANT(MAXPAGESIZE));
    HIDDEN(faultline_slice_end = .);
  }
}
INSERT BEFORE .bss;
