/* samples.h: one small profile of each kind, in canonical text. */
#ifndef TESTS_UNIT_SAMPLES_H
#define TESTS_UNIT_SAMPLES_H

static const char line_sample[] = "parse:20000:200\n"
                                  " 0: 20000\n"
                                  "serve:900:3\n"
                                  " 1: 3\n"
                                  " 2.1: 300 parse:200 emit:50 ns::log<char *>:50\n"
                                  " 7: 0\n"
                                  " 2.1: emit:40\n"
                                  "  1: 40\n"
                                  " 2.1: parse:500\n"
                                  "  0: 100\n"
                                  "  3: skip:400\n"
                                  "   1: 400 peek:7\n";

static const char probe_sample[] = "serve:900:3\n"
                                   " 1: 3\n"
                                   " 2: 300 parse:200\n"
                                   " 2: parse:500\n"
                                   "  1: 100\n"
                                   "  !CFGChecksum: 22\n"
                                   "  !Attributes: 2\n"
                                   " !CFGChecksum: 563022570642068\n"
                                   "parse:70:7\n"
                                   " 1: 70\n"
                                   " !CFGChecksum: 22\n";

static const char cs_line_sample[] = "[serve:2.1 @ parse]:500:90\n"
                                     " 1: 100\n"
                                     " 3: 400 skip:40\n"
                                     " !Attributes: 1\n"
                                     "[main:4 @ loop:1 @ parse]:300:0\n"
                                     " 1: 300\n"
                                     "[serve]:300:3\n"
                                     " 2.1: 300 parse:200\n";

static const char cs_probe_sample[] = "[serve:2 @ parse]:500:90\n"
                                      " 1: 100\n"
                                      " !CFGChecksum: 22\n"
                                      " !Attributes: 3\n"
                                      "[serve]:300:3\n"
                                      " 2: 300 parse:200\n"
                                      " !CFGChecksum: 11\n";

static const char vtable_sample[] = "draw:90:1\n"
                                    " 1: 50 _ZN6Circle4areaEv:30 _ZN3Box4areaEv:20\n"
                                    " 1: vtables _ZTV3Box:20 _ZTV6Circle:30 \n"
                                    " 2: _ZN3Box4nameEv:40\n"
                                    "  1: 40\n"
                                    " 2: vtables _ZTV3Box:40 \n";

static const char *const all_samples[] = {line_sample, probe_sample, cs_line_sample,
                                          cs_probe_sample, vtable_sample};

#endif
