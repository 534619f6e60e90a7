/* The front end of a model of sound: RFFT2D of single rows, and COMPLEX_ABS. */
#include <string.h>

#include "backends/cpu/f32/stages.h"
#include "ops/signal/fft.h"

enum { SHORTEST = 16, LONGEST = 1 << 14, SAMPLE_COST = 60 };

typedef struct plan {
  const lc_f32_kernels *kernels;
  lc_f32_fft fft;
} plan;

static bool accepts(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  (void)compiler;
  if (layer->function != LC_RFFT2D || layer->inputs[0]->tensor.type != LOCUM_FLOAT32 ||
      !layer->inputs[1]->is_constant)
    return false;
  const int32_t *lengths = layer->node->inputs[1]->data, length = lengths[1];
  return lengths[0] == 1 && lc_dim(&layer->inputs[0]->tensor, -2) == 1 && length >= SHORTEST &&
         length <= LONGEST && !(length & (length - 1));
}

/* Its rows are sets of frames, with one for each lane. */
static locum_status prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  const size_t length = 2 * ((size_t)layer->output->channels - 1);
  plan *made;
  float *twiddles;
  uint32_t *reversed;
  LC_NEW(made, compiler->pool, 1, compiler->error);
  LC_NEW(twiddles, compiler->pool, 2 * length, compiler->error);
  LC_NEW(reversed, compiler->pool, length / 2, compiler->error);
  for (size_t k = 0; k < length; k++) {
    const double angle = -2 * LC_PI * (double)k / (double)length;
    twiddles[2 * k] = (float)cos(angle);
    twiddles[2 * k + 1] = (float)sin(angle);
  }
  for (size_t k = 0; k < length / 2; k++)
    reversed[k] = reversed[k / 2] / 2 + (uint32_t)(k % 2 * (length / 4));
  *made = (plan){lc_f32_kernels_of(compiler), {length, twiddles, reversed}};
  const size_t lanes = (size_t)made->kernels->lanes, frames = lc_cpu_pixels(layer->output);
  layer->plan = made;
  layer->rows = (int)lc_divide_up(frames, lanes);
  layer->cost = (uint64_t)frames * length * SAMPLE_COST;
  layer->scratch_bytes = (2 * length + 2) * lanes * sizeof(float);
  return LOCUM_OK;
}

static void run(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const plan *made = layer->plan;
  const size_t lanes = (size_t)made->kernels->lanes, length = made->fft.length;
  const size_t given = (size_t)layer->inputs[0]->channels, frames = lc_cpu_pixels(layer->output);
  float *samples = task->scratch, *spectrum = samples + length * lanes;
  for (size_t first = (size_t)task->rows.first * lanes; first < (size_t)task->rows.end * lanes;
       first += lanes) {
    const size_t count = LC_MIN(frames - first, lanes);
    if (count < lanes || given < length) memset(samples, 0, length * lanes * sizeof *samples);
    made->kernels->transpose(
        (lc_f32_source){(const float *)task->inputs->data + first * given, given},
        &(lc_f32_block){samples, lanes, LC_MIN(given, length), count});
    made->kernels->real_fft(&made->fft, samples, spectrum);
    made->kernels->transpose((lc_f32_source){spectrum, lanes},
                             &(lc_f32_block){(float *)task->output.data + first * (length + 2),
                                             length + 2, count, length + 2});
  }
}

const lc_cpu_method lc_cpu_f32_spectrum = {
    .name = "f32 spectrum", .op = LC_CPU_NODE, .accepts = accepts, .prepare = prepare, .run = run};

static bool accepts_sizes(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  (void)compiler;
  return layer->function == LC_COMPLEX_ABS && layer->inputs[0]->tensor.type == LOCUM_COMPLEX64;
}

static locum_status prepare_sizes(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  layer->plan = (void *)lc_f32_kernels_of(compiler);
  layer->cost *= 2;
  return LOCUM_OK;
}

/* Row by row, so that no result depends on where a task starts. */
static void run_sizes(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const lc_f32_kernels *kernels = layer->plan;
  const size_t count = (size_t)layer->output->width * (size_t)layer->output->channels;
  for (int row = task->rows.first; row < task->rows.end; row++)
    kernels->complex_sizes(lc_cpu_row(task->inputs, row), lc_cpu_row(&task->output, row), count);
}

const lc_cpu_method lc_cpu_f32_complex_sizes = {.name = "f32 complex abs",
                                                .op = LC_CPU_NODE,
                                                .accepts = accepts_sizes,
                                                .prepare = prepare_sizes,
                                                .run = run_sizes};
