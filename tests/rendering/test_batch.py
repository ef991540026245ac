"""`render` on `Mouths`, and torch's transforms. Each test with a `device` also runs on a GPU, if there is one."""

import pytest
from helpers import needs, needs_llvm

from lipshade import Face, Light, LipshadeError, Lipstick, Mouths, SettingError, render
from lipshade_kernels import backends

torch = needs("torch", "torch")

HAS_GPU = torch.cuda.is_available() and not backends.problem("cuda")
SIZE = (46, 23)  # its pixels fill no whole number of a CPU's vectors
SHAPES = {"color": (3,), "liner": (3,), "center": (3,)} | dict.fromkeys(
    ("roughness", "opacity", "metallic", "coat", "shimmer", "tint"), ()
)
LIGHTS = {"directions": (1, 3), "colors": (1, 3), "radii": (1,), "ambient": (3,), "exposure": (), "cast": (3,)}


@pytest.fixture(params=[pytest.param("cpu", marks=needs_llvm), *["cuda"] * HAS_GPU])
def device(request, use_backend):
    use_backend("auto")
    return torch.device(request.param)


@pytest.fixture(scope="module")
def mouths(face, smile, photo):
    return Mouths.from_faces([face, Face.from_image(smile), Face.from_image(photo[:, ::-1] // 2)], SIZE)


def drawn(*shape, seed=0):
    return 0.25 + 0.5 * torch.rand(shape, generator=torch.manual_seed(seed + len(shape)))


def everything(mouths):
    """A tensor for every input: maps, values for each item, and shared ones."""
    count, (width, height) = len(mouths), mouths.size
    values = {name: drawn(count, *shape, seed=n) for n, (name, shape) in enumerate((SHAPES | LIGHTS).items())}
    values |= {"color": drawn(count, height, width, 3), "roughness": drawn(1, height, width, 1), "coat": drawn()}
    # Far enough from each face's own light for its correction to count in part.
    values["directions"] = mouths.light.directions[:, :1].cpu() + torch.tensor([0.3, 0, 0])
    values |= mouths.fields | {"removal": mouths.removal + 0.02, "black": mouths.black + 0.05}
    return {name: x.to(mouths.device).clone().requires_grad_() for name, x in values.items()}


def picture(mouths, values):
    fields, attrs, light = ({name: values[name] for name in names} for names in (mouths.fields, SHAPES, LIGHTS))
    return render(mouths.replace(**fields), attrs, light=Light(**light))


def loss(result):
    return (result.double().square() * result.new_tensor([1.0, 0.7, 0.4])).sum()


def test_every_input_has_a_gradient_that_matches_finite_differences(mouths, device):
    values = everything(mouths := mouths.to(device))
    loss(picture(mouths, values)).backward()
    inside = (mouths.matte > 0.05) & (mouths.matte < 1.1)
    for name, value in values.items():
        assert value.grad.shape == value.shape and value.grad.device == value.device, name
        step = (1e-5 if name == "spread" else 1e-3) * value.grad.sign() * (inside if name in mouths.fields else 1)
        with torch.no_grad():
            ahead, behind = (loss(picture(mouths, values | {name: value + x})) for x in (step, -step))
        assert step.any(), name
        assert (value.grad * step).sum().item() == pytest.approx((ahead - behind).item() / 2, rel=0.03), name


def test_one_recording_gives_torchs_own_values_and_gradients_at_any_size(mouths, face, device, use_backend):
    for batch in mouths, mouths[[2, 0, 0, 1, 2, 2, 1]], Mouths.from_faces([face] * 3, (23, 10)):
        values, found = everything(batch := batch.to(device)), []
        for backend in "auto", "numpy":
            use_backend(backend)
            found.append([result := picture(batch, values), *torch.autograd.grad(loss(result), [*values.values()])])
        for name, ours, torchs in zip(["picture", *values], *found):
            # Not pixel by pixel: where a value sits exactly on a clip, the two take different sides' slopes.
            assert (ours - torchs).abs().sum() <= 0.01 * torchs.abs().sum(), name


def test_skipping_what_is_not_lip_changes_no_gradient(mouths, device):
    for batch in mouths, mouths[[2, 0, 0, 1, 2]]:
        values, found = everything(batch := batch.to(device)), []
        assert (batch.matte == 0).float().mean() > 0.2
        for whole in True, False:  # the matte's gradient needs every pixel
            given = values | {name: values[name].detach().requires_grad_(whole) for name in ("matte", "photo")}
            wanted = [x for name, x in given.items() if name not in ("matte", "photo")]
            found.append(torch.autograd.grad(loss(picture(batch, given)), wanted))
        torch.testing.assert_close(*found, rtol=1e-3, atol=1e-3)


def test_a_field_that_the_lipstick_does_not_read_has_a_gradient_of_zero(mouths):
    for batch in mouths, mouths[[2, 0, 0, 1, 2]]:
        flake = batch.flake.clone().requires_grad_()
        render(batch.replace(flake=flake), {"color": "red"}).sum().backward()
        assert torch.equal(flake.grad, torch.zeros_like(flake))


def test_a_call_is_one_kernel_each_way_and_new_values_compile_nothing(mouths, device):
    import drjit as dr

    mouths, launches = mouths.to(device), []
    for n in range(3):
        with dr.kernel_history() as history:
            color = drawn(3, 3, seed=n).to(device).requires_grad_()
            render(mouths, {"color": color, "roughness": 0.2 + n / 10}).square().sum().backward()
        # Beside those, the lanes are numbered by a kernel of a few operations.
        launches.append([x.hash for x in history if x.hash and x.operation_count > 20])
    assert len(launches[0]) == 2 and launches[0] == launches[1] == launches[2]


def test_each_item_is_as_it_would_be_alone_whatever_form_its_values_take(mouths):
    colors, opacities, exposures = drawn(3, 3), drawn(3), drawn(3, seed=1)
    toward, grid = drawn(3, 2, 3) - torch.tensor([0.5, 0.5, 0]), (-1, *SIZE[::-1], -1)
    lipsticks = [Lipstick(c.tolist(), opacity=o.item()) for c, o in zip(colors, opacities)]
    lights = [Light(d.tolist(), 0.5, exposure=e.item()) for d, e in zip(toward, exposures)]
    alone = torch.cat([render(item, x, light=light) for item, x, light in zip(mouths, lipsticks, lights)])
    for attrs in (
        {"color": colors, "opacity": opacities[:, None].double()},
        {"color": colors[:, None, None].expand(grid), "opacity": opacities.view(3, 1, 1, 1)},
        lipsticks,
    ):
        assert torch.allclose(render(mouths, attrs, light=Light(toward, 0.5, exposure=exposures)), alone, atol=2e-3)


def test_a_batch_of_lights_on_one_face_is_a_stack(face):
    toward = torch.tensor([[[-1.0, 0, 1]], [[1, 0.5, 1]]], requires_grad=True)
    stack = render(face, {"color": "red"}, light=Light(toward, 0.8), crop=True)
    (gradients,) = torch.autograd.grad(loss(stack), toward)
    for n in range(2):
        alone = render(face, {"color": "red"}, light=Light(toward[n], 0.8), crop=True)
        assert torch.allclose(stack[n], alone, atol=1e-4)
        assert torch.allclose(gradients[n], torch.autograd.grad(loss(alone), toward)[0][n], rtol=1e-3)


@pytest.mark.parametrize("backend", [pytest.param("llvm", marks=needs_llvm), "numpy"])
@pytest.mark.parametrize(("end", "step"), [(0.0, 2e-4), (1.0, -2e-3)])
def test_opacity_has_its_one_sided_slope_at_either_end(mouths, face, backend, end, step, use_backend):
    use_backend(backend)
    for subject in mouths, face:
        opacity = torch.tensor(end, requires_grad=True)
        at, near = (
            loss(render(subject, {"color": "#2f3c8f", "opacity": x}, crop=True)) for x in (opacity, opacity + step)
        )
        slope = (near - at).item() / step
        assert abs(slope) > 1 and torch.autograd.grad(at, opacity)[0].item() == pytest.approx(slope, rel=0.05)


@pytest.mark.parametrize("on_face", [False, True])
def test_torch_func_agrees_with_autograd_in_a_loop(mouths, face, device, on_face):
    subject = face if on_face else mouths.to(device)

    def total(color, exposure):
        return loss(render(subject, {"color": color}, light=Light([(0.3, 0.4, 1)], exposure=exposure), crop=True))

    colors, exposure = drawn(4, 3).to(device).requires_grad_(), torch.tensor(0.7, device=device, requires_grad=True)
    wanted = [(value := total(color, exposure), *torch.autograd.grad(value, (color, exposure))) for color in colors]
    gradients, values = torch.func.vmap(torch.func.grad_and_value(total, (0, 1)), (0, None))(colors, exposure)
    torch.testing.assert_close([values, *gradients], [torch.stack(x) for x in zip(*wanted)], rtol=1e-3, atol=1e-3)
    exposures = drawn(2).to(device)
    by_light = torch.func.vmap(total, (None, 0))(colors[0], exposures)
    torch.testing.assert_close(by_light, torch.stack([total(colors[0], x) for x in exposures]), rtol=1e-5, atol=0)
    with pytest.raises(SettingError, match=r"0\.\.1"):
        torch.func.vmap(total, (0, None))(colors + 0.5, exposure)


def test_torch_func_looks_inside_mouths(mouths, device):
    def total(subject, color):
        return loss(render(subject, {"color": color}))

    mouths, colors = mouths.to(device), drawn(3, 3).to(device).requires_grad_()
    albedo = mouths.albedo.clone().requires_grad_()
    wanted = torch.autograd.grad(total(mouths.replace(albedo=albedo), colors), (albedo, colors))
    torch.testing.assert_close(torch.func.grad(total)(mouths, colors).albedo, wanted[0])
    torch.testing.assert_close(torch.func.vmap(torch.func.grad(total, 1))(mouths, colors), wanted[1])
    means = torch.func.jacrev(lambda color: render(mouths, {"color": color}).mean((1, 2, 3)))(colors)
    assert torch.equal(means.any(2).cpu(), torch.eye(3, dtype=bool))


def test_derivatives_that_the_kernel_lacks_are_refused_and_plain_torch_has_them(mouths, device, use_backend):
    def total(opacity):
        return loss(render(mouths.to(device), {"color": "blue", "opacity": opacity}))

    slope, start = torch.func.grad(total), torch.tensor(0.5, device=device)
    for derivative in torch.func.grad(slope), torch.func.jacfwd(total):
        with pytest.raises(LipshadeError, match=r"set_backend\('numpy'\)"):
            derivative(start)
    use_backend("numpy")
    wanted = (slope(start + 0.01) - slope(start - 0.01)).item() / 0.02
    assert torch.func.grad(slope)(start).item() == pytest.approx(wanted, rel=0.02)


def test_it_works_under_autocast_inference_mode_and_compile_and_its_result_may_be_changed(mouths, face, device):
    def total(subject, color):
        return loss(render(subject, {"color": color}, crop=True).mul_(0.5))

    color = drawn(3).to(device).bfloat16().requires_grad_()
    for subject in mouths.to(device), Face.from_landmarks(face._photo.pixels, face.landmarks):
        with torch.inference_mode():
            wanted = total(subject, color.float()).item()
        with torch.autocast(device.type, torch.bfloat16):
            found = torch.compile(total, backend="eager")(subject, color)
        assert found.item() == pytest.approx(wanted) and torch.autograd.grad(found, color)[0].all()


def test_shapes_that_are_ambiguous_or_unsupported_are_refused(mouths, face):
    red, (width, height) = {"color": "red"}, SIZE
    for attrs, options, message in [
        ({"color": drawn(2, 3)}, {}, "batch of 2"),
        ({"color": drawn(3, 3, height, width)}, {}, "B x h x w x 3"),
        ({"color": drawn(3, width, height, 3)}, {}, r"\(3, 23, 46, 3\)"),
        (red | {"roughness": drawn(3, height, width)}, {}, "B x h x w x 1"),
        ({"color": drawn(3, 3).numpy()}, {}, "torch tensor"),
        ([red, red], {}, "each of the 3"),
        (red, {"light": Light(drawn(3, 3))}, r"directions\[:, None\]"),
        (red, {"light": Light(ambient=drawn(3))}, r"ambient\[None\]"),
        (red, {"light": Light(drawn(4, 1, 3))}, "batch of 4"),
        (red, {"layer": True}, "no layer"),
        (red, {"method": "analytic"}, "from_faces"),
        (red, {"method": "tiny"}, "whole photos"),
    ]:
        with pytest.raises(SettingError, match=message):
            render(mouths, attrs, **options)
    with pytest.raises(SettingError, match="Mouths"):
        render(face, {"color": drawn(1, 4, 4, 3)})
    with pytest.raises(SettingError, match="each lamp or one for each of the 2"):
        render(face, {"color": drawn(2, 3)}, light=Light(drawn(2, 3)))
    with pytest.raises(SettingError, match="color is on cpu, and the mouths are on meta"):
        render(mouths.to("meta"), {"color": drawn(3)})


def test_nothing_of_the_mouths_is_read_back_from_their_device(mouths):
    """Tensors on the meta device have no values, so any copy to the host would fail."""
    result = render(mouths.to("meta"), Lipstick("red", "shimmer"))
    assert result.device.type == "meta" and result.shape == mouths.photo.shape
