#pragma once
#include <stdio.h>

#include "nvBowtie/report/figures.h"

void write_page(FILE *to, const figures *f);
