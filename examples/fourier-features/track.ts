// Do Fourier features help a small MLP fit a chirp?
import { bySystem, defineTrack, drawSplits, mlp_tiny, readConfig, train } from 'pairgrid';

export default defineTrack({
  name: 'fourier_features',
  metric: 'test_mse',
  select_on: 'val_mse',

  async run(shard) {
    const { lr, epochs } = readConfig(shard.config, { lr: 'positive', epochs: 'count' });
    const features = bySystem(shard.system, {
      baseline: (x: number) => [x, 0, 0],
      idea: (x: number) => [x, Math.sin(4 * x), Math.cos(4 * x)],
    });
    const data = drawSplits(shard.seed, { train: 400, val: 200, test: 200 }, (random) => {
      const x = random.uniform(-2, 2);
      return { x: features(x), y: [Math.sin(3 * x * x)] };
    });
    const model = mlp_tiny({ inputs: 3, outputs: 1 });
    const trained = await train(shard, { model, examples: data.train, lr, epochs });
    return { val_mse: await trained.mse(data.val), test_mse: await trained.mse(data.test) };
  },
});
