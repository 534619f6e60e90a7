/* What follows the products in a step of an LSTM. */

static void lstm_cell(lc_f32_source gates, size_t cells, float bound, float *state, float *hidden) {
  for (size_t c = 0; c < cells; c += VF_LANES) {
    const vf_part part = part_of(cells - c);
    const float *sums = gates.data + c;
    vf admit = vf_load(sums), keep = vf_load(sums + gates.stride);
    vf news = vf_load(sums + 2 * gates.stride), emit = vf_load(sums + 3 * gates.stride);
    logistic(&admit, 1);
    logistic(&keep, 1);
    hyperbolic_tangent(&news, 1);
    logistic(&emit, 1);
    const vf kept = vf_mul(vf_load_part(state + c, part), keep);
    vf next = clamp(vf_fma(news, admit, kept), vf_splat(-bound), vf_splat(bound));
    vf_store_part(state + c, next, part);
    hyperbolic_tangent(&next, 1);
    vf_store_part(hidden + c, vf_mul(next, emit), part);
  }
}
