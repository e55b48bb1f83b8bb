import type { Component } from "svelte";

/** An icon from lucide. */
export type Icon = Component<{ size?: number; strokeWidth?: number }>;

/** A meaning that has a pair of colours in tokens.css. */
export type Tone = "neutral" | "accent" | "ok" | "warn" | "danger";

/** One choice of a select or a row of tabs. */
export interface Option<T> {
  value: T;
  label: string;
}

/** What a text field and a text area take beside their element's attributes. */
export interface TextProps {
  label: string;
  value?: string;
  hint?: string;
  hideLabel?: boolean;
  mono?: boolean;
}

/** One line of a menu. An item with `checked` is one of a set of choices. */
export interface MenuItem {
  label: string;
  action: () => void;
  icon?: Icon;
  checked?: boolean;
  danger?: boolean;
  /** Draws a line above the item. */
  divided?: boolean;
}
