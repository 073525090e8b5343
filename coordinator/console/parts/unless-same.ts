import { Component, type ComponentChildren } from 'preact';

interface Props {
  /** Plain data, which is all that `draw` reads. */
  data: unknown;
  draw(): ComponentChildren;
}

/** Each view arrives whole, though little of it is new. This redraws a part only when its own data differs. */
export class UnlessSame extends Component<Props> {
  #drawn = '';

  override shouldComponentUpdate({ data }: Props): boolean {
    return JSON.stringify(data) !== this.#drawn;
  }

  override render(): ComponentChildren {
    this.#drawn = JSON.stringify(this.props.data);
    return this.props.draw();
  }
}
