// Is SiLU better than ReLU? `pairgrid run idea.ts` gives a verdict on each of the four stock tasks.
import { defineIdeas } from 'pairgrid';

export default defineIdeas({
  name: 'silu',
  tasks: ['sequence', 'dynamics', 'vision', 'language'],
  max_seeds: 20,
  ideas: {
    silu: { activation: (tf, x) => tf.mul(x, tf.sigmoid(x)) },
  },
});
