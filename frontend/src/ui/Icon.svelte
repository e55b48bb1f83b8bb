<!--
  @component Draws lucide's icons, in place of its own component (see vite.config.ts),
  which works out every attribute of every stroke anew.
-->
<script lang="ts" module>
  interface Shape {
    node: [tag: string, attributes: Record<string, string>][];
  }

  const namespace = "http://www.w3.org/2000/svg";
  const drawn = new WeakMap<Shape, Element>();

  function strokes(shape: Shape): Element {
    const group = document.createElementNS(namespace, "g");
    for (const [tag, attributes] of shape.node) {
      const stroke = group.appendChild(document.createElementNS(namespace, tag));
      for (const [name, value] of Object.entries(attributes)) stroke.setAttribute(name, value);
    }
    drawn.set(shape, group);
    return group;
  }
</script>

<script lang="ts">
  interface Props {
    icon: Shape;
    size?: number;
    strokeWidth?: number;
    fill?: string;
    "aria-label"?: string;
  }

  let { icon, size = 24, strokeWidth = 2, fill = "none", "aria-label": label }: Props = $props();
  const draw = (svg: Element) => svg.replaceChildren((drawn.get(icon) ?? strokes(icon)).cloneNode(true));
</script>

<!-- WebKit zooms a stroke's width twice, unless it is a share of the icon. -->
<svg
  viewBox="0 0 24 24"
  width={size}
  height={size}
  {fill}
  stroke="currentColor"
  stroke-width="{strokeWidth / 0.24}%"
  stroke-linecap="round"
  stroke-linejoin="round"
  role="img"
  aria-label={label}
  aria-hidden={!label}
  {@attach draw}
></svg>
