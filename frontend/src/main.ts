import "./ui/tokens.css";
import "./ui/base.css";
import { mount } from "svelte";
import App from "./shell/App.svelte";
import { connect } from "./shell/connect";
import { pressOnce } from "./ui/once";

connect();
pressOnce();
mount(App, { target: document.body });
